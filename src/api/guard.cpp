#include "api/guard.h"

#include <unistd.h>

#include <algorithm>

#include "api/server.h"
#include "base/address.h"
#include "base/text.h"
#include "base/time.h"
#include "net/user_directory.h"

namespace sluice::api {
namespace {

constexpr Seconds kMemory = 60;

Result<std::string_view> token_of(const net::HttpRequest& request) {
  constexpr std::string_view kBearer = "Bearer ";
  const auto slurm = request.header("X-SLURM-USER-TOKEN").value_or("");
  const auto authorization = request.header("Authorization").value_or("");
  if (!istarts_with(authorization, kBearer)) return slurm;
  const auto bearer = trim(authorization.substr(kBearer.size()));
  if (!slurm.empty() && slurm != bearer)
    return fail(ErrorCode::NotAuthenticated, "the request has two different tokens");
  return bearer;
}

Result<Owner> find_owner(std::string_view name) {
  auto user = net::find_user(std::string(name));
  if (!user) return fail(ErrorCode::NotAuthenticated, format("this host knows no user {}", printable(name)));
  return Owner{user->uid, user->gid, std::move(user->user), std::move(user->group)};
}

// "example.org:80" and "[::1]:80", without the port.
std::string host_in(std::string_view authority) {
  if (authority.starts_with('[')) return std::string(split_once(authority.substr(1), ']').before);
  auto host = split_once(authority, ':').before;
  if (host.ends_with('.')) host.remove_suffix(1);
  return to_lower(host);
}

}  // namespace

Result<> Guard::identify(Call& call, const PolicyPtr& policy) {
  const auto token = token_of(call.request);
  SLUICE_TRY(token);
  if (token->empty() && (call.request.header("Authorization") || call.request.header("X-SLURM-USER-TOKEN"))) {
    // A proxy's own password prompt may leave its header on the requests for the page.
    return call.route->serves_strangers
               ? Result<>()
               : fail(ErrorCode::NotAuthenticated, "the request's credentials are not a token");
  }
  // A proxy on the socket must not lend its own user to its callers.
  if (token->empty() && (!call.peer.local || call.is_relayed() || call.request.header("Origin"))) return {};
  const auto named = call.request.header("X-SLURM-USER-NAME").value_or("");
  auto credentials = format("{}\n{}", named, *token);
  const Instant now = wall_clock();
  if (credentials != credentials_ || policy != policy_ || now >= good_until_) {
    good_until_ = 0;
    if (token->empty()) {
      auto user = net::describe_user(call.peer.local->uid, call.peer.local->gid);
      caller_ = {user.uid, user.gid, std::move(user.user), std::move(user.group)};
      caller_expires_ = kForever;
    } else {
      const auto claim = policy->tokens.verify(std::string(*token), now);
      auto owner = claim ? find_owner(claim->user) : fail(claim.error());
      SLUICE_TRY(owner);
      caller_ = std::move(*owner);
      caller_expires_ = claim->expires;
    }
    if (!named.empty() && named != caller_.user) {
      auto other = find_owner(named);
      const bool may_act_for_others = caller_.uid == 0 || caller_.uid == ::geteuid() || caller_.uid == policy->admin;
      if (!may_act_for_others && (!other || other->uid != caller_.uid)) {
        return fail(ErrorCode::NotAuthenticated, "only root and SlurmUser may name another user");
      }
      SLUICE_TRY(other);
      caller_ = std::move(*other);
    }
    credentials_ = std::move(credentials);
    policy_ = policy;
    good_until_ = std::min(now + kMemory, caller_expires_);
  }
  if (caller_.uid != call.server.only_user.value_or(caller_.uid)) {
    return fail(ErrorCode::AccessDenied, "this cluster serves only the user who started it");
  }
  call.caller = caller_;
  call.caller_expires = caller_expires_;
  return {};
}

Result<> check_site(const Call& call, const Policy& policy) {
  const auto authority = call.request.header("Host").value_or("");
  if (const auto origin = call.request.header("Origin")) {
    const auto scheme_end = origin->find("://");
    const auto from = scheme_end == std::string_view::npos ? "" : origin->substr(scheme_end + 3);
    // A proxy may have rewritten Host. Other ports of this host are other users' sites.
    const bool is_proxy = std::ranges::count(policy.host_names, to_lower(from)) != 0;
    if (from.empty() || (!iequals(from, authority) && !is_proxy)) {
      return fail(ErrorCode::AccessDenied, "the request comes from a page of another site");
    }
  }
  const auto host = host_in(authority);
  if (call.caller || host.empty() || is_numeric_address(host) || std::ranges::count(policy.host_names, host) != 0)
    return {};
  return fail(ErrorCode::AccessDenied, format("{} is not among the cluster's RestHostNames", printable(host)));
}

}  // namespace sluice::api
