// sluice hosts
#include "core/roster.h"

#include <algorithm>

#include "base/address.h"
#include "controller/peers.h"
#include "controller/requests.h"
#include "net/tcp.h"

namespace sluice::controller {

std::string own_address(const Options& options, const ClusterConfig& config) {
  const auto& controllers = config.daemons.controllers;
  const auto own = std::ranges::find(controllers, options.name, &ControllerHost::name);
  const bool is_named = options.listen_address == net::kAnyAddress && own != controllers.end();
  const auto& address = is_named ? own->address : options.listen_address;
  return address.contains(':') ? format("[{}]:{}", address, options.port) : format("{}:{}", address, options.port);
}

void change(const SessionPtr& session, const std::string& token, const MakeJoinToken& request) {
  auto& service = session->service;
  auto& state = service.engine.state();
  const auto authority = service.nodes.registrar.authority();
  const auto made = authority ? core::make_token(state, session->actor(), request, store::digest_of(request.secret))
                              : fail(authority.error());
  if (!made) return conclude(session, token, wire::Reply{made.error()});
  const auto& options = service.host.options;
  conclude(session, token,
           wire::Reply{JoinTokenMade{made->id, made->expires, (*authority)->public_key(),
                                     own_address(options, *state.config), is_loopback(options.listen_address)}});
}

void change(const SessionPtr& session, const std::string& token, const ChangeRoster& request) {
  const auto changed = core::change_roster(session->service.engine.state(), session->actor(), request);
  if (changed && request.verb == RosterVerb::Revoke) session->service.nodes.enforce_revocations();
  conclude(session, token, changed);
}

void answer(const SessionPtr& session, ListRoster /*request*/) {
  if (!session->actor().admin) return session->reply(Error{ErrorCode::AccessDenied});
  const auto& state = session->service.engine.state();
  RosterList list{.now = state.now};
  for (const auto& [id, token] : state.roster->tokens) {
    if (token.expires >= state.now && token.uses_left != 0) list.tokens.emplace_back(token).digest.clear();
  }
  const auto addresses = session->service.nodes.addresses_by_serial();
  for (const auto& [name, host] : state.roster->hosts) {
    const auto address = addresses.find(host.serial);
    list.hosts.push_back({host, address != addresses.end() ? address->second : ""});
  }
  for (const auto& [serial, host] : state.roster->revoked) {
    if (!state.roster->hosts.contains(host.name)) list.hosts.push_back({host});
  }
  session->reply(list);
}

}  // namespace sluice::controller
