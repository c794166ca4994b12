// The REST service as the controller holds it: its listeners, for as long as this lives.
#pragma once

#include <memory>
#include <string>

#include "api/server.h"
#include "net/http_server.h"

namespace sluice::api {

struct Places {
  std::string socket_path;
  std::uint16_t default_port = 0;  // On loopback, where the site names no address. If it is taken, another serves.
};

class Rest {
 public:
  static Result<std::unique_ptr<Rest>> listen(net::Loop& loop, std::shared_ptr<Server> server,
                                              const RestSettings& settings, const Places& places);
  ~Rest() { server_->stop(); }

  Server& server() { return *server_; }
  // Of the first listener. Empty if there is only the socket.
  const std::string& url() const { return url_; }

 private:
  std::shared_ptr<Server> server_;
  std::string url_;
  std::unique_ptr<net::HttpServer> http_;
};

}  // namespace sluice::api
