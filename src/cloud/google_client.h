// Calls to Google's REST services, with an access token. Calls block; any number of threads may share a client.
#pragma once

#include <boost/json/object.hpp>
#include <chrono>
#include <condition_variable>
#include <expected>
#include <mutex>
#include <string>
#include <string_view>

#include "net/http_client.h"

namespace sluice::cloud {

struct GoogleAccess {
  std::string key_file;       // A service account's JSON key, for a controller outside the cloud.
  std::string metadata_host;  // Without a key. Empty: $GCE_METADATA_HOST, else Google's.
};

struct GoogleFailure {
  long status = 0;     // 0: no reply, so the call may have been carried out.
  std::string reason;  // Google's word: "rateLimitExceeded", "notFound"
  std::string message;
  bool may_pass = false;  // A rate limit, a server's error or no reply: worth trying again later.
};

std::string describe(const GoogleFailure& failure);

struct GoogleCall {
  std::string method = "GET";
  std::string url;
  std::string body;  // JSON
  Seconds timeout = 60;
  int tries = 4;  // For a failure that may pass, so a call that changes something carries a requestId.
};

class GoogleClient {
 public:
  using Reply = std::expected<boost::json::object, GoogleFailure>;

  explicit GoogleClient(GoogleAccess access) : access_(std::move(access)) {}

  // Renews a refused token once, and backs off with jitter between tries.
  Reply call(const GoogleCall& call);
  // Returns false, at once, on hang_up().
  bool pause(std::chrono::milliseconds time);
  // Calls in progress and later ones fail, as if there had been no reply.
  void hang_up();

 private:
  Reply send(const net::OutgoingRequest& request);
  Reply call_once(const GoogleCall& call);
  Reply ask_for_token();
  std::expected<std::string, GoogleFailure> token(std::string_view refused);

  GoogleAccess access_;
  net::HttpClient http_;
  std::mutex token_mutex_;
  std::string token_;
  std::chrono::steady_clock::time_point token_expires_;
  std::mutex pause_mutex_;
  std::condition_variable hung_up_;
};

// By a path with dots. Null, or empty, where the member is absent or of another type.
const boost::json::value* member_at(const boost::json::object& object, std::string_view path);
std::string text_at(const boost::json::object& object, std::string_view path);
// Google writes a 64-bit number as a string.
std::int64_t number_at(const boost::json::object& object, std::string_view path);

}  // namespace sluice::cloud
