// Outgoing HTTP, through libcurl, which the first request loads. Calls block, so keep them off event loops.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice::net {

struct OutgoingRequest {
  std::string method = "GET";
  std::string url;                   // http or https. Redirects are not followed.
  std::vector<std::string> headers;  // "Name: value"
  std::string body;
  Seconds timeout = 60;
  bool bypass_proxy = false;
  std::string authorities;  // A PEM file to trust, instead of the system's.
  // If set, it gets the body as that comes, and ends the call by returning false. The reply's body stays empty.
  std::function<bool(std::string_view)> on_body;
};

struct IncomingReply {
  long status = 0;
  std::string body;  // At most 256 MiB.
  Seconds retry_after = 0;
};

// Any number of threads may share one. It keeps its connections open.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  // Unreachable where no whole reply came; the server may have acted on the request all the same.
  Result<IncomingReply> send(const OutgoingRequest& request);
  // Calls in progress fail within a tenth of a second, and later ones at once.
  void hang_up() { has_hung_up_ = true; }
  bool has_hung_up() const { return has_hung_up_; }

 private:
  class Line;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Line>> idle_;
  std::atomic<bool> has_hung_up_ = false;
};

// For one segment of a path, or one value of a query.
std::string url_escaped(std::string_view text);

}  // namespace sluice::net
