#include "cloud/google_client.h"

#include <jwt.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <cstdlib>
#include <random>

#include "base/file.h"
#include "base/text.h"
#include "base/time.h"
#include "net/openssl.h"

namespace sluice::cloud {
namespace {

namespace json = boost::json;
using namespace std::chrono_literals;

constexpr auto kFirstBackOff = 200ms;
constexpr int kMostDoublings = 7;
// The metadata server gives the same token until five minutes are left of it.
constexpr auto kRenewalMargin = 4min;
constexpr Seconds kAssertionLife = 3600;
constexpr std::size_t kMaxKeyBytes = 1 << 20;
constexpr std::size_t kQuotedBytes = 200;

std::optional<json::object> parse_object(std::string_view text) {
  json::error_code error;
  auto value = json::parse(text, error);
  return !error && value.is_object() ? std::optional(std::move(value.get_object())) : std::nullopt;
}

GoogleFailure failure_of(const net::IncomingReply& reply) {
  const auto body = parse_object(reply.body).value_or(json::object{});
  // The token service has OAuth's form of error.
  GoogleFailure failure{reply.status, text_at(body, "error"), text_at(body, "error_description")};
  const auto* errors = member_at(body, "error.errors");
  if (errors != nullptr && errors->is_array() && !errors->get_array().empty()) {
    if (const auto* first = errors->get_array().front().if_object()) failure.reason = text_at(*first, "reason");
  }
  if (failure.reason.empty()) failure.reason = text_at(body, "error.status");
  if (failure.message.empty()) failure.message = text_at(body, "error.message");
  if (failure.message.empty()) failure.message = trim(std::string_view(reply.body).substr(0, kQuotedBytes));
  failure.may_pass = reply.status == 408 || reply.status == 429 || reply.status >= 500 ||
                     failure.reason == "rateLimitExceeded" || failure.reason == "userRateLimitExceeded";
  return failure;
}

Result<net::OutgoingRequest> exchange_for_key(const std::string& path) {
  const auto text = read_file(path, kMaxKeyBytes);
  if (!text) return fail(text.error());
  const auto key = parse_object(std::string_view(*text).substr(text->starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (!key) return fail(format("{} is not a JSON key", path));
  for (const auto* name : {"client_email", "private_key", "token_uri"}) {
    if (text_at(*key, name).empty()) return fail(format("{} has no {}, so it is no service account's key", path, name));
  }
  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) throw std::bad_alloc();
  const net::Owned<jwt_t, jwt_free> assertion(made);
  const auto secret = text_at(*key, "private_key");
  const auto address = text_at(*key, "token_uri");
  const auto now = wall_clock();
  const bool filled = jwt_add_grant(made, "iss", text_at(*key, "client_email").c_str()) == 0 &&
                      jwt_add_grant(made, "scope", "https://www.googleapis.com/auth/cloud-platform") == 0 &&
                      jwt_add_grant(made, "aud", address.c_str()) == 0 && jwt_add_grant_int(made, "iat", now) == 0 &&
                      jwt_add_grant_int(made, "exp", now + kAssertionLife) == 0 &&
                      jwt_set_alg(made, JWT_ALG_RS256, reinterpret_cast<const unsigned char*>(secret.data()),
                                  static_cast<int>(secret.size())) == 0;
  const net::Owned<char, std::free> encoded(filled ? jwt_encode_str(made) : nullptr);
  if (!encoded) return fail(format("{}: its private_key is no RSA key", path));
  return net::OutgoingRequest{"POST",
                              address,
                              {"Content-Type: application/x-www-form-urlencoded"},
                              format("grant_type={}&assertion={}",
                                     net::url_escaped("urn:ietf:params:oauth:grant-type:jwt-bearer"), encoded.get())};
}

net::OutgoingRequest metadata_request(std::string host) {
  const char* other = std::getenv("GCE_METADATA_HOST");
  if (host.empty()) host = other != nullptr ? other : "metadata.google.internal";
  return {.url = format("http://{}/computeMetadata/v1/instance/service-accounts/default/token", host),
          .headers = {"Metadata-Flavor: Google"},
          .bypass_proxy = true};
}

std::chrono::milliseconds back_off(int failures) {
  thread_local std::minstd_rand random(std::random_device{}());
  const auto most = kFirstBackOff.count() << std::min(failures - 1, kMostDoublings);
  return std::chrono::milliseconds(std::uniform_int_distribution(most / 2, most)(random));
}

}  // namespace

std::string describe(const GoogleFailure& failure) {
  if (failure.status == 0) return printable(failure.message);
  return printable(
      format("HTTP {}{}{}: {}", failure.status, failure.reason.empty() ? "" : " ", failure.reason, failure.message));
}

GoogleClient::Reply GoogleClient::call(const GoogleCall& call) {
  for (int tries = 1;; ++tries) {
    auto reply = call_once(call);
    if (reply || !reply.error().may_pass || tries >= call.tries || !pause(back_off(tries))) return reply;
  }
}

GoogleClient::Reply GoogleClient::call_once(const GoogleCall& call) {
  for (std::string refused;;) {
    const auto bearer = token(refused);
    if (!bearer) return std::unexpected(bearer.error());
    auto reply = send({call.method,
                       call.url,
                       {"Authorization: Bearer " + *bearer, "Content-Type: application/json"},
                       call.body,
                       call.timeout});
    if (reply || reply.error().status != 401 || !refused.empty()) return reply;
    refused = *bearer;
  }
}

GoogleClient::Reply GoogleClient::send(const net::OutgoingRequest& request) {
  const auto reply = http_.send(request);
  if (!reply) {
    return std::unexpected(
        GoogleFailure{.message = reply.error().detail, .may_pass = reply.error().code == ErrorCode::Unreachable});
  }
  if (reply->status / 100 != 2) return std::unexpected(failure_of(*reply));
  auto body = parse_object(reply->body.empty() ? "{}" : std::string_view(reply->body));
  if (!body) return std::unexpected(GoogleFailure{.message = "the reply is no JSON object", .may_pass = true});
  return std::move(*body);
}

GoogleClient::Reply GoogleClient::ask_for_token() {
  if (access_.key_file.empty()) return send(metadata_request(access_.metadata_host));
  const auto request = exchange_for_key(access_.key_file);
  return request ? send(*request) : std::unexpected(GoogleFailure{.message = describe(request.error())});
}

std::expected<std::string, GoogleFailure> GoogleClient::token(std::string_view refused) {
  const std::lock_guard lock(token_mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!token_.empty() && token_ != refused && now + kRenewalMargin < token_expires_) return token_;
  const auto granted = ask_for_token();
  token_ = granted ? text_at(*granted, "access_token") : "";
  if (token_.empty()) {
    // With no status, since a 404 here must not pass for that of the call.
    const auto why = granted ? "the reply has none" : describe(granted.error());
    return std::unexpected(
        GoogleFailure{.message = "no access token: " + why, .may_pass = !granted && granted.error().may_pass});
  }
  token_expires_ = now + std::chrono::seconds(number_at(*granted, "expires_in"));
  return token_;
}

bool GoogleClient::pause(std::chrono::milliseconds time) {
  std::unique_lock lock(pause_mutex_);
  return !hung_up_.wait_for(lock, time, [this] { return http_.has_hung_up(); });
}

void GoogleClient::hang_up() {
  const std::lock_guard lock(pause_mutex_);
  http_.hang_up();
  hung_up_.notify_all();
}

const json::value* member_at(const json::object& object, std::string_view path) {
  const auto [name, rest] = split_once(path, '.');
  const auto* member = object.if_contains(name);
  if (member == nullptr || !rest) return member;
  return member->is_object() ? member_at(member->get_object(), *rest) : nullptr;
}

std::string text_at(const json::object& object, std::string_view path) {
  const auto* member = member_at(object, path);
  return member != nullptr && member->is_string() ? std::string(member->get_string()) : "";
}

std::int64_t number_at(const json::object& object, std::string_view path) {
  const auto* member = member_at(object, path);
  if (member != nullptr && member->is_int64()) return member->get_int64();
  return parse_number<std::int64_t>(text_at(object, path)).value_or(0);
}

}  // namespace sluice::cloud
