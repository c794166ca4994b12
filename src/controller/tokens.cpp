// scontrol token and sluice web.
#include "api/rest.h"
#include "base/time.h"
#include "controller/requests.h"
#include "log/log.h"

namespace sluice::controller {
namespace {

constexpr Seconds kTokenLife = 1800;
constexpr Seconds kSignInLife = 12 * 3600;
constexpr Seconds kLongestLife = INT32_MAX;

Result<Seconds> grant(const core::Actor& actor, const RestSettings& settings, const wire::IssueToken& request) {
  const Seconds usual = request.for_sign_in ? kSignInLife : kTokenLife;
  const Seconds asked = request.lifespan > 0 ? std::min(request.lifespan, kLongestLife) : usual;
  if (actor.is_superuser()) return asked;
  if (settings.only_admins_make_tokens) return fail(ErrorCode::AccessDenied, "the site lets only root make tokens");
  if (!request.user.empty() && request.user != actor.identity.user) {
    return fail(ErrorCode::AccessDenied, "only root and SlurmUser may ask for another user's token");
  }
  if (settings.max_token_life == 0 || asked <= settings.max_token_life) return asked;
  if (request.lifespan <= 0) return settings.max_token_life;
  return fail(ErrorCode::AccessDenied, format("the site allows a lifespan of at most {} s", settings.max_token_life));
}

wire::Reply issue(const Session& session, const std::string& user, Seconds lifespan, bool for_sign_in) {
  auto* rest = session.service.host.rest.get();
  if (rest == nullptr) return Error{ErrorCode::Unreachable};
  auto text = for_sign_in ? rest->server().offer_sign_in(user, lifespan, wall_clock())
                          : rest->server().policy()->tokens.issue(user, wall_clock(), lifespan);
  if (!text) return text.error();
  log::at(user == session.actor().identity.user ? log::Level::Debug : log::Level::Info,
          "token for {} given to {}, good for {} s", user, session.actor().identity.user, lifespan);
  return wire::Token{std::move(*text), rest->url()};
}

}  // namespace

void answer(const SessionPtr& session, const wire::IssueToken& request) {
  auto& engine = session->service.engine;
  const auto lifespan = grant(session->actor(), engine.state().config->rest, request);
  if (!lifespan) return session->reply(lifespan.error());
  const auto& own_name = session->actor().identity.user;
  if (request.user.empty() || request.user == own_name) {
    return session->reply(issue(*session, own_name, *lifespan, request.for_sign_in));
  }
  engine.in_background([name = request.user] { return net::find_user(name).has_value(); },
                       [session, request, lifespan](bool known) {
                         session->reply(known ? issue(*session, request.user, *lifespan, request.for_sign_in)
                                              : Error{ErrorCode::InvalidUser, printable(request.user)});
                       });
}

}  // namespace sluice::controller
