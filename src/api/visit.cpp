#include "api/visit.h"

#include <boost/json/value.hpp>
#include <chrono>

#include "api/body.h"
#include "api/guard.h"
#include "api/router.h"
#include "base/text.h"
#include "log/log.h"

namespace sluice::api {
namespace {

// docs/limits.md states these to users. The first has room for the largest script and environment, escaped.
constexpr std::size_t kMaxBodyBytes = 16 << 20;
constexpr std::size_t kMaxSmallBodyBytes = 4 << 10;
constexpr std::size_t kBigBodyBytes = 256 << 10;

constexpr std::pair<std::string_view, std::string_view> kEveryResponse[] = {
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Content-Security-Policy",
     "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
};

unsigned status_of(const Error& error, std::string_view method) {
  switch (error.code) {
    using enum ErrorCode;
    case NotAuthenticated: return 401;
    case AccessDenied:
    case InvalidUser:
    case GroupNotPermitted:
    case ReservationAccess: return 403;
    case NotFound:
    case InvalidJobId: return 404;
    // In a POST these are more often about the body than the path.
    case InvalidNodeName:
    case InvalidPartition:
    case InvalidReservation: return method == "POST" ? 400 : 404;
    case AlreadyDone:
    case JobFinished:
    case JobPending:
    case JobNotPending:
    case JobNotRunning:
    case PartitionInUse:
    case ReservationExists:
    case ReservationInUse: return 409;
    case TooLarge: return 413;
    case RateLimited: return 429;
    case Malformed: return 500;
    case TooManyJobs:
    case Unreachable: return 503;
    case DiskFull: return 507;
    default: return 400;
  }
}

// A big body counts as several requests, which bounds the memory that one user can hold.
std::size_t weight_of(const net::HttpRequest& request, std::size_t body_limit) {
  const auto length = parse_number<std::size_t>(request.header("Content-Length").value_or("0")).value_or(body_limit);
  return 1 + (request.header("Transfer-Encoding") ? body_limit : std::min(length, body_limit)) / (1 << 20);
}

bool prefers_yaml(const net::HttpRequest& request) {
  const auto accepted = to_lower(request.header("Accept").value_or(""));
  return accepted.find("yaml") < accepted.find("json");
}

std::string_view document_type(const Call& call) { return call.wants_yaml ? "application/yaml" : "application/json"; }

void write_failure(const Call& call, const Error& error) {
  auto& response = call.response;
  if (!response.retract()) return;
  if (response.status() < 400) response.set_status(status_of(error, call.request.method));
  if (response.status() == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (response.status() == 429) response.set_header("Retry-After", "1");
  response.set_header("Content-Type", document_type(call));
  auto reply = call.reply();
  reply.errors.push_back(render::problem_of(error, call.route != nullptr ? call.route->operation : ""));
  const bool is_described = call.route != nullptr && call.route->reply != nullptr && call.route->media_type.empty();
  std::ignore = reply.write_blank(is_described ? call.route->reply() : render::bare_reply());
}

class Visit final : public net::HttpHandler {
 public:
  Visit(Server& server, net::HttpPeer peer) : server_(server), peer_(std::move(peer)) {}

  void serve(const net::HttpRequest& request, const ReadBody& read_body, net::HttpResponse& response) override {
    const auto start = std::chrono::steady_clock::now();
    Call call = begin(request, response);
    if (const auto outcome = attempt(call, read_body); !outcome) write_failure(call, outcome.error());
    const auto took = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
    server_.count(call.route, response.status(), took.count());
    // The route's pattern and not the target, in which a client may have put a token.
    log::debug("REST: {} {} for {} at {}: {}", request.method, call.route != nullptr ? call.route->path : "(no route)",
               call.caller ? call.caller->user : "a stranger", peer_.local ? "the socket" : peer_.address,
               response.status());
  }

  void refuse(std::string_view why, net::HttpResponse& response) override {
    const net::HttpRequest none;
    write_failure(begin(none, response), {ErrorCode::InvalidRequest, std::string(why)});
    server_.count(nullptr, response.status(), 0);
  }

 private:
  Call begin(const net::HttpRequest& request, net::HttpResponse& response) {
    for (const auto& [name, value] : kEveryResponse) response.set_header(name, value);
    Call call(server_, peer_, request, response);
    call.version = render::kNewestApi;
    call.wants_yaml = prefers_yaml(request);
    return call;
  }

  Result<> attempt(Call& call, const ReadBody& read_body) {
    const auto policy = server_.policy();
    call.cluster_name = policy->cluster_name;
    SLUICE_TRY(find_route(call));
    SLUICE_TRY(guard_.identify(call, policy));
    if (!call.caller && !call.route->serves_strangers) return fail(ErrorCode::NotAuthenticated, kNoToken);
    SLUICE_TRY(check_site(call, *policy));
    const auto body_limit = call.caller && call.route->body != nullptr ? kMaxBodyBytes : kMaxSmallBodyBytes;
    const auto turn = call.caller ? server_.take_turn(call.caller->uid, weight_of(call.request, body_limit)) : nullptr;
    if (call.caller && !turn) return fail(ErrorCode::RateLimited, "this user has too many requests under way");
    if (turn) call.response.hold_place();
    SLUICE_TRY(read_parameters(call));
    SLUICE_TRY(read_body(body_limit));
    call.response.set_header("Content-Type",
                             call.route->media_type.empty() ? document_type(call) : call.route->media_type);
    call.client = &client_for(call);
    call.client->fail_next_if_limited();
    if (call.route->body != nullptr) return handle_with_body(call);
    // It may hold conditions that the caller counts on.
    if (const auto body = trim(call.request.body); !body.empty() && body != "{}" && call.route->method != "GET") {
      return fail(ErrorCode::InvalidRequest, "this request takes no body");
    }
    return call.route->handle(call);
  }

  Result<> handle_with_body(Call& call) {
    const auto& text = call.request.body;
    if (trim(text).empty()) return fail(ErrorCode::InvalidRequest, "the request has no body");
    std::shared_ptr<void> room;
    if (text.size() > kBigBodyBytes) {
      server_.big_bodies.acquire();
      room = {&server_, [](Server* server) { server->big_bodies.release(); }};
    }
    auto body = to_lower(call.request.header("Content-Type").value_or("")).contains("yaml") ? parse_yaml(text)
                                                                                            : parse_json(text);
    SLUICE_TRY(body);
    SLUICE_TRY(conform(*body, call.route->body(), call.version, call.warnings));
    call.body = &*body;
    return call.route->handle(call);
  }

  wire::Client& client_for(const Call& call) {
    const auto user = call.caller ? std::optional(std::pair(call.caller->uid, call.caller->gid)) : std::nullopt;
    if (!user || user != client_user_) client_.emplace(call.connect());
    client_user_ = user;
    return *client_;
  }

  Server& server_;
  net::HttpPeer peer_;
  Guard guard_;
  std::optional<wire::Client> client_;
  std::optional<std::pair<UserId, GroupId>> client_user_;
};

}  // namespace

std::unique_ptr<net::HttpHandler> make_visit(Server& server, const net::HttpPeer& peer) {
  return std::make_unique<Visit>(server, peer);
}

}  // namespace sluice::api
