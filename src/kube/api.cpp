#include "kube/api.h"

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <chrono>
#include <ctime>
#include <thread>

#include "base/file.h"
#include "base/poller.h"
#include "base/text.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

constexpr Seconds kCallTimeout = 20;
constexpr Seconds kLeaseCallTimeout = 4;
// A watch on a dead connection would wait for ever.
constexpr Seconds kWatchSeconds = 240;
constexpr Seconds kLongestRetryAfter = 10;
constexpr int kTriesWhileBusy = 4;
constexpr long kTooManyRequests = 429;
constexpr std::string_view kWriteQuery = "fieldManager=sluice-operator&fieldValidation=Strict";

std::unexpected<Error> refusal(std::int64_t status, const Json& body) {
  const auto code = status == 404 ? kAbsent : status == 409 ? kConflict : status == 410 ? kExpired : ErrorCode::Other;
  return fail(code, body["message"].or_else(format("the API server answers with status {}", status)).text());
}

std::string name_of(const Json& object) { return object.at("metadata.name").text(); }

}  // namespace

bool Api::pause(std::int64_t milliseconds) const {
  for (const auto end = now_ms() + milliseconds; !has_hung_up() && now_ms() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(std::min<std::int64_t>(end - now_ms(), 100)));
  return !has_hung_up();
}

std::string Api::url_of(const Kind& kind, std::string_view name, std::string_view query) const {
  return format("{}/{}/{}{}/{}{}{}?{}", url_, kind.version.contains('/') ? "apis" : "api", kind.version,
                kind.is_namespaced ? "/namespaces/" + space_ : "", kind.plural, name.empty() ? "" : "/", name, query);
}

Result<net::IncomingReply> Api::send(net::OutgoingRequest request) {
  // The kubelet replaces it before it expires.
  const auto token = read_file(resolve_path(account_, "token"));
  if (!token) return fail(token.error());
  request.headers.push_back(format("Authorization: Bearer {}", trim(*token)));
  request.headers.emplace_back("User-Agent: sluice-operator");
  request.authorities = resolve_path(account_, "ca.crt");
  request.bypass_proxy = true;
  auto reply = http_.send(request);
  return reply ? std::move(reply) : fail(format("the API server cannot be reached: {}", reply.error().detail));
}

Result<Json> Api::call(const Kind& kind, const char* method, const std::string& url, const Json& body,
                       std::string_view type) {
  const bool is_lease = kind.name == kLeases.name;
  const net::OutgoingRequest request{method,
                                     url,
                                     {format("Content-Type: {}", type)},
                                     body ? body.dump() : "",
                                     is_lease ? kLeaseCallTimeout : kCallTimeout};
  for (int tries = 1;; ++tries) {
    if (body && !is_lease && !may_write_()) return fail("this operator no longer holds the lease");
    if (body && !is_lease) log::debug("{} {}", method, url);
    const auto reply = send(request);
    if (!reply) return fail(reply.error());
    const bool is_busy = reply->status == kTooManyRequests && tries < kTriesWhileBusy && !is_lease;
    if (is_busy && pause(1000 * std::clamp<Seconds>(reply->retry_after, 1, kLongestRetryAfter))) continue;
    auto answer = Json::parse(reply->body);
    return reply->status / 100 == 2 ? std::move(answer) : refusal(reply->status, answer.value_or(Json()));
  }
}

Result<Json> Api::get(const Kind& kind, std::string_view name) { return call(kind, "GET", url_of(kind, name, "")); }
Result<Json> Api::list(const Kind& kind, std::string_view query) { return call(kind, "GET", url_of(kind, "", query)); }

Result<> Api::watch(const Kind& kind, std::string_view query, const std::function<void(const Json&)>& on_event) {
  std::string unread;
  Result<> outcome;
  const auto on_body = [&](std::string_view bytes) {
    unread += bytes;
    std::size_t start = 0;
    for (std::size_t end = 0; outcome && (end = unread.find('\n', start)) != std::string::npos; start = end + 1) {
      const auto event = Json::parse(std::string_view(unread).substr(start, end - start)).value_or(Json());
      const auto status = event["type"] == "ERROR" ? event["object"] : event;
      if (!event["type"] || event["type"] == "ERROR") outcome = refusal(status["code"].number(), status);
      if (outcome) on_event(event);
    }
    unread.erase(0, start);
    return outcome.has_value();
  };
  const auto all = format("watch=1&allowWatchBookmarks=true&timeoutSeconds={}&{}", kWatchSeconds, query);
  const auto reply = send({.url = url_of(kind, "", all), .timeout = kWatchSeconds + kCallTimeout, .on_body = on_body});
  SLUICE_TRY(outcome);
  if (!reply) return fail(reply.error());
  return reply->status == 200 ? Result<>() : refusal(reply->status, {});
}

Result<Json> Api::create(const Kind& kind, const Json& object) {
  return call(kind, "POST", url_of(kind, "", kWriteQuery), as_kind(kind, object));
}

Result<Json> Api::update(const Kind& kind, const Json& object) {
  return call(kind, "PUT", url_of(kind, name_of(object), kWriteQuery), object);
}

Result<Json> Api::apply(const Kind& kind, const Json& object) {
  return call(kind, "PATCH", url_of(kind, name_of(object), format("{}&force=true", kWriteQuery)), as_kind(kind, object),
              "application/apply-patch+yaml");
}

Result<Json> Api::patch(const Kind& kind, std::string_view name, const Json& patch) {
  return call(kind, "PATCH", url_of(kind, name, kWriteQuery), patch, "application/merge-patch+json");
}

Result<Json> Api::remove(const Kind& kind, std::string_view name, std::string_view uid) {
  return call(kind, "DELETE", url_of(kind, name, ""),
              shape(R"({"preconditions": {"uid": $1}, "propagationPolicy": "Background"})", {uid}));
}

Json as_kind(const Kind& kind, const Json& object) {
  return shape(R"({"apiVersion": $1, "kind": $2})", {kind.version, kind.name}).with(object);
}

std::string timestamp(std::int64_t unix_microseconds) {
  const std::time_t seconds = unix_microseconds / 1'000'000;
  std::tm date{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", ::gmtime_r(&seconds, &date));
  return format("{}.{:06}Z", text.data(), unix_microseconds % 1'000'000);
}

std::int64_t unix_microseconds() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

Instant parse_timestamp(const std::string& text) {
  std::tm date{};
  return ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &date) != nullptr ? ::timegm(&date) : 0;
}

std::string secret_value(const Json& secret, std::string_view key) {
  namespace base64 = boost::beast::detail::base64;
  const auto text = secret["data"][key].text();
  std::string plain(text.size(), '\0');
  plain.resize(base64::decode(plain.data(), text.data(), text.size()).first);
  return plain;
}

}  // namespace sluice::kube
