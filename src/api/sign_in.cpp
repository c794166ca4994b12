// The dashboard trades the code in the link of `sluice web` for a token.
#include <boost/json/value.hpp>

#include "api/routes.h"
#include "api/server.h"
#include "base/time.h"

namespace sluice::api {
namespace {

using namespace render;

struct Session {
  std::string token;
  Claim claim;
};

const Object<>& request_schema() {
  static const Object<> schema{"sign_in_req", {{"code", "What follows the # of the link", types::text(), kRequired}}};
  return schema;
}

const Object<Session>& reply_schema() {
  using S = const Session&;
  static const Object<Session> schema{"sign_in_resp",
                                      {
                                          {"token", "A JSON web token", [](S s) -> auto& { return s.token; }},
                                          {"user", "Whom it names", [](S s) -> auto& { return s.claim.user; }},
                                          {"expires_at", "When it expires", [](S s) { return s.claim.expires; }},
                                      }};
  return schema;
}

Result<> sign_in(Call& call) {
  const Instant now = wall_clock();
  auto claim = call.server.redeem(call.body->at("code").as_string(), now);
  SLUICE_TRY(claim);
  auto token = call.server.policy()->tokens.issue(claim->user, now, claim->expires - now);
  SLUICE_TRY(token);
  return call.reply().write(reply_schema(), {std::move(*token), std::move(*claim)});
}

constexpr Route kSignInRoutes[] = {{.method = "POST",
                                    .path = "/sluice/v1/sign-in",
                                    .operation = "post_sign_in",
                                    .summary = "Trade a link's code for a token, once",
                                    .handle = sign_in,
                                    .reply = untyped<reply_schema>,
                                    .body = untyped<request_schema>,
                                    .serves_strangers = true}};

}  // namespace

std::span<const Route> sign_in_routes() { return kSignInRoutes; }

}  // namespace sluice::api
