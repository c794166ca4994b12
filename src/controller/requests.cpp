#include "controller/requests.h"

#include <algorithm>

#include "base/overloaded.h"
#include "controller/federated_requests.h"
#include "core/selection.h"
#include "log/log.h"
#include "store/lease.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kMaxTokenBytes = 64;

void shut_down(const SessionPtr& session) {
  if (!session->actor().admin) return session->reply(Error{ErrorCode::InvalidUser});
  session->reply(wire::Done{});
  session->service.engine.when_durable([&host = session->service.host] {
    const bool has_standbys = std::ranges::count(host.controllers, true, &wire::ControllerStatus::is_up) > 1;
    has_standbys ? host.hand_over(store::kNoSuccessor) : host.loop.stop();
  });
}

// The command asks again and again, until it reaches the new leader.
void take_over(const SessionPtr& session, wire::Takeover request) {
  if (!session->actor().admin) return session->reply(Error{ErrorCode::InvalidUser});
  const auto& host = session->service.host;
  if (request.index >= host.controllers.size()) {
    return session->reply(
        Error{ErrorCode::Other, format("slurm.conf has no SlurmctldHost with index {}", request.index)});
  }
  const auto& successor = host.controllers[request.index];
  if (successor.leads) return session->reply(wire::Done{});
  if (!successor.is_up)
    return session->reply(Error{ErrorCode::Other, format("the controller on {} is down", successor.host)});
  host.hand_over(successor.host);
  session->sever();
  session->surrender();
}

void redirect_to_local_node(const SessionPtr& session, std::string_view name) {
  auto& service = session->service;
  for (const auto& node : service.engine.state().config->nodes) {
    const auto* peer = name.empty() || node.name == name ? service.nodes.find(node.name) : nullptr;
    if (peer != nullptr && session->is_local() && !peer->local_socket.empty()) {
      return session->reply(wire::Redirect{peer->local_socket});
    }
  }
  session->reply(Error{ErrorCode::Other, name.empty() ? "this host runs no node daemon"
                                                      : format("this host runs no daemon for node {}", name)});
}

void set_log_level(const SessionPtr& session, const wire::SetLogLevel& request) {
  if (!session->actor().admin) return session->reply(Error{ErrorCode::InvalidUser});
  const auto level = log::parse_level(request.level);
  if (!level)
    return session->reply(Error{ErrorCode::Other, format("invalid debug level: {}", printable(request.level))});
  log::set_level(*level);
  session->reply(wire::Done{});
}

// The request's name among all callers' if it should go ahead. Otherwise it has been answered.
std::optional<std::string> admit_change(const SessionPtr& session, const wire::Request& request) {
  auto& service = session->service;
  auto token = request.token.empty() ? "" : format("{}:{}", session->actor().identity.uid, request.token);
  const auto* earlier = service.receipts.find(token);
  if (request.token.size() > kMaxTokenBytes) {
    session->reply(Error{ErrorCode::Malformed, "its token is too long"});
  } else if (earlier != nullptr && !earlier->empty()) {
    repeat_answer(session, request, *earlier);
  } else if (!service.receipts.has_room_for(token)) {
    session->reply(Error{ErrorCode::TooManyJobs, "this user has used too many idempotency keys within a day"});
  } else if (service.engine.fault()) {
    session->reply(*service.engine.fault());
  } else if (earlier != nullptr || service.engine.is_behind()) {
    session->sever();
    session->surrender();
  } else {
    if (!token.empty()) service.receipts.begin(token);
    service.receipts.acknowledge(std::exchange(session->last_token, token));
    return token;
  }
  return std::nullopt;
}

Result<> bound_selection(core::State& state, wire::Request& request) {
  return std::visit(Overloaded{[&](wire::WaitForJobs& wait) { return core::bound_selection(state, wait.jobs); },
                               [&](auto& body) -> Result<> {
                                 if constexpr (requires { body.filter.jobs; }) {
                                   return core::bound_selection(state, body.filter);
                                 } else {
                                   return {};
                                 }
                               }},
                    request.body);
}

}  // namespace

void serve(const SessionPtr& session, wire::Request request) {
  if (const auto bounded = bound_selection(session->service.engine.state(), request); !bounded) {
    return session->reply(bounded.error());
  }
  if (pass_to_its_cluster(session, request)) return;
  auto& watchers = session->service.watchers;
  std::visit(Overloaded{[&](wire::FollowAllocation& follow) { watchers.follow(*session, follow.job); },
                        [&](wire::WaitForJobs& wait) { watchers.wait(*session, std::move(wait)); },
                        [&](wire::Shutdown&) { shut_down(session); },
                        [&](wire::Takeover& takeover) { take_over(session, takeover); },
                        [&](wire::SetLogLevel& level) { set_log_level(session, level); },
                        [&](wire::ListProcesses& list) { redirect_to_local_node(session, list.node); },
                        [&](wire::AdoptLogin& adopt) { redirect_to_local_node(session, adopt.node); },
                        [&](auto& body) {
                          if constexpr (requires { answer(session, std::move(body)); }) {
                            answer(session, std::move(body));
                          } else if (const auto token = admit_change(session, request)) {
                            change(session, *token, std::move(body));
                          }
                        }},
             request.body);
}

}  // namespace sluice::controller
