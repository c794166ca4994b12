// One HTTP request and its response, as the thread that serves their connection sees them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/connection.h"

namespace sluice::net {

struct HttpPeer {
  std::optional<Caller> local;  // The kernel's word, on the Unix socket.
  std::string address;
  bool loopback = false;
  bool encrypted = false;
};

struct HttpRequest {
  std::string method;
  std::string target;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;

  // The first of that name, in any letter case.
  std::optional<std::string_view> header(std::string_view name) const;
};

// A short body goes out whole, with its length. A long or flushed one goes out in chunks, and from then on the status
// and the headers are fixed. Writing blocks while the client is slow, and gives false once it has gone.
class HttpResponse {
 public:
  virtual ~HttpResponse() = default;

  virtual void set_status(unsigned status) = 0;
  virtual unsigned status() const = 0;
  // Replaces one of the same name.
  virtual void set_header(std::string_view name, std::string_view value) = 0;
  virtual bool write(std::string_view bytes) = 0;
  virtual bool flush() = 0;
  // Takes back the body so far. If some has gone out, it gives false and the connection ends without the body's end, so
  // that the client cannot take a part for the whole.
  virtual bool retract() = 0;
  // Until this is called, a full server may cut the connection to admit another.
  virtual void hold_place() = 0;
  // For a stream that waits for something else. It polls as readable or hung up when the client leaves or the server
  // stops.
  virtual int socket() const = 0;
};

}  // namespace sluice::net
