// HTTP/1.1, with a thread for each connection, so that handlers are plain blocking code and never run on the loop.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "net/blocking_socket.h"
#include "net/http.h"

namespace sluice::net {

// What serves one connection, on its thread.
class HttpHandler {
 public:
  // Fills in the request's body. It is read only on demand, so that a stranger's costs no memory. Fails with TooLarge.
  using ReadBody = std::function<Result<>(std::size_t limit)>;

  virtual ~HttpHandler() = default;
  virtual void serve(const HttpRequest& request, const ReadBody& read_body, HttpResponse& response) = 0;
  // For what is not a request. The status is set, and the connection ends after the response.
  virtual void refuse(std::string_view why, HttpResponse& response) = 0;
};

struct HttpListener {
  UniqueFd socket;
  std::function<SiteCertificatePtr()> certificate;  // Unset for plain HTTP.
};

class HttpServer {
 public:
  // Called on the connection's thread.
  using MakeHandler = std::function<std::unique_ptr<HttpHandler>(const HttpPeer&)>;

  HttpServer(Loop& loop, std::vector<HttpListener> listeners, MakeHandler make_handler);
  // Cuts all connections, and gives their threads a moment to end.
  ~HttpServer();

 private:
  struct Connections;
  std::shared_ptr<Connections> connections_;
  std::vector<Handle> listeners_;
};

}  // namespace sluice::net
