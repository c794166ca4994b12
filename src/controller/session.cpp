#include "controller/session.h"

#include <unistd.h>

#include <algorithm>

#include "base/process.h"
#include "controller/request_names.h"
#include "controller/requests.h"
#include "controller/visits.h"
#include "core/accounts.h"
#include "core/foreign_root.h"
#include "core/nodes.h"
#include "core/privacy.h"
#include "core/roster.h"
#include "log/log.h"
#include "wire/codec.h"
#include "wire/figures.h"
#include "wire/notices.h"

namespace sluice::controller {
namespace {

template <class... Kinds>
bool is_any(const wire::Request& request) {
  return (std::holds_alternative<Kinds>(request.body) || ...);
}

bool only_reads(const wire::Request& request) {
  return is_any<wire::Ping, wire::ListJobs, wire::ListNodes, wire::ShowConfig, wire::ShowTopology,
                wire::ListReservations, wire::ListLicenses, ListShares, ListLimits, wire::WaitForJobs, HistoryQuery,
                UsageQuery, ListEvents, ListAccounts, ListTransactions, wire::GetFigures, wire::ReadNotices,
                wire::AskClusters, wire::ListHooks, wire::ListHealth, wire::ShowBuffers>(request);
}

// What an administrator does without running a program, or naming a file, as root.
bool administers(const wire::Request& request) {
  return is_any<wire::ShowRights, wire::ExplainJob, wire::GetScript, Cancel, ControlJobs, UpdateJobs, UpdateStep,
                UpdateNodes, wire::CareForNodes, EditPartition, EditReservation, wire::Reconfigure, wire::SetLogLevel,
                wire::Shutdown, wire::Takeover, ChangeAccounts, wire::AmendJobs>(request);
}

// Only a request that needs the caller's name or groups waits for the user directory.
bool needs_directory(const wire::Request& request, const core::Actor& actor, const ClusterConfig& config) {
  if (!actor.admin && core::has_private_data(config)) return !is_any<wire::Ping>(request);
  if (is_any<wire::GetFigures>(request)) return !actor.admin && !config.metrics.readers.empty();
  if (is_any<wire::ListJobs, wire::ListNodes>(request)) {
    return !actor.admin && std::ranges::any_of(config.partitions,
                                               [](const auto& partition) { return !partition.allow_groups.empty(); });
  }
  return is_any<wire::ShowRights, ListShares, Submit, ControlJobs, UpdateJobs, UpdateNodes, EditPartition,
                EditReservation, ChangeAccounts, wire::IssueToken, wire::ChangeHooks, wire::ApplyVersion, MakeJoinToken,
                ChangeRoster, wire::AskCloud>(request);
}

}  // namespace

core::Actor actor_of(const Host& host, const net::UserInfo& user) {
  static const UserId own_user = ::geteuid();
  return {.identity = {user.uid, user.gid, user.user, user.group},
          .groups = user.group_names,
          .admin = user.uid == 0 || user.uid == own_user || user.uid == host.site.admin};
}

void Session::start() {
  connection_->receive([this](std::string_view frame) { on_frame(frame); },
                       [this](net::CloseCause cause) {
                         service.watchers.on_close(*this, cause);
                         service.forget(*this);
                       });
}

Result<> Session::identify(const wire::Request& request) {
  const auto caller = connection_->caller();
  if (caller.uid != service.host.options.only_user.value_or(caller.uid)) {
    return fail(ErrorCode::AccessDenied, "this cluster serves only the user who started it");
  }
  actor_ = actor_of(service.host, {.uid = caller.uid, .gid = caller.gid});
  other_group_of_job_.reset();
  if (via_.foreign_user) return identify_foreigner(request);
  if (is_local() || via_.daemon.role == net::Role::Controller) return {};
  auto& state = service.engine.state();
  const auto& name = via_.daemon.name;
  if (const auto* joined = state.roster->find(name, via_.serial); joined != nullptr && joined->terms.trusted) return {};
  // A token would outlast the job. Root on the controller's own host has the keys anyway.
  if (is_any<wire::IssueToken, MakeJoinToken, ChangeRoster>(request) && !via_.host.empty()) {
    return fail(ErrorCode::AccessDenied, format("host {} is not trusted with tokens", name));
  }
  if (is_any<wire::AskVersions, wire::ApplyVersion>(request) && !via_.host.empty())
    return fail(ErrorCode::AccessDenied, format("host {} is not trusted with the configuration", name));
  const core::Node* node = via_.daemon.role == net::Role::Node ? state.find_node(name) : nullptr;
  if (const auto group = node != nullptr ? core::group_of_work(state, *node, caller.uid, caller.gid) : std::nullopt) {
    if (group != caller.gid) other_group_of_job_ = group;
    return {};
  }
  if (caller.uid != 0 || !(only_reads(request) || (node != nullptr && is_any<UpdateNodes, wire::AskCloud>(request)))) {
    return fail(ErrorCode::AccessDenied, format("node {} speaks only for users who have a job on it", name));
  }
  actor_.admin = false;
  actor_.confined_to_node = name;
  return {};
}

// controller/visits.cpp has checked that this cluster knows the user.
Result<> Session::identify_foreigner(const wire::Request& request) {
  const auto& cluster = via_.daemon.name;
  // A token would outlast the link.
  if (is_any<wire::IssueToken, MakeJoinToken, ChangeRoster>(request))
    return fail(ErrorCode::AccessDenied, format("cluster {} is not trusted with tokens", cluster));
  if (!actor_.admin || counts_as_own_root(service.host, via_.root_rights)) return {};
  if (via_.root_rights == wire::RootRights::Administer) {
    actor_.appointed = true;
    return only_reads(request) || administers(request) ? Result<>() : refuse_root(cluster);
  }
  core::confine_foreign_root(actor_);
  return only_reads(request) ? Result<>() : refuse_root(cluster);
}

std::string Session::host() const {
  static const std::string own_host = short_host_name();
  return via_.host.empty() ? own_host : via_.host;
}

bool Session::is_over_rate(const wire::Request& request) {
  const auto& state = service.engine.state();
  const UserId user = actor_.identity.uid;
  if (!state.config->rate_limit.enabled || actor_.admin || user == 0) return false;
  // These go on with what was admitted before, or only ask who is there.
  if (is_any<wire::Ping, wire::ShowRights, wire::AskClusters, wire::FollowAllocation, ReleaseAllocation, wire::OpenJob>(
          request))
    return false;
  const auto* read = std::get_if<wire::ReadNotices>(&request.body);
  if (read != nullptr && reads_notices_ && read->query->wait_ms != 0) return false;
  const auto verdict = service.rate_limits.take_token(state.config->rate_limit, user, state.now);
  if (verdict == RateLimits::Verdict::RefuseAndLog) {
    log::info("RPC rate limit exceeded by uid {} with {}", user, name_of_request(kind_).name);
  }
  reads_notices_ = read != nullptr && verdict == RateLimits::Verdict::Admit;
  return verdict != RateLimits::Verdict::Admit;
}

void Session::on_frame(std::string_view frame) {
  const auto self = shared_from_this();
  auto request = wire::decode<wire::Request>(frame);
  if (!request) return reply(request.error());
  if (request->version > wire::kProtocolVersion) {
    return reply(Error{ErrorCode::NotSupported, "this command is newer than the controller"});
  }
  if (const auto known = identify(*request); !known) return reply(known.error());
  kind_ = request->body.index();
  const auto charged = charge();
  const bool limited = is_over_rate(*request);
  service.engine.meters().count_request(kind_, actor_.identity.uid, limited);
  if (limited) return reply(Error{ErrorCode::RateLimited});
  if (other_group_of_job_) return check_group(std::move(*request));
  complete_identity(std::move(*request));
}

// The node's word is good only for a group that the user has anyway.
void Session::check_group(wire::Request request) {
  hold_frames();
  service.host.users.look_up(
      actor_.identity.uid, *other_group_of_job_,
      service.engine.while_alive([self = shared_from_this(), request = std::move(request)](const auto& user) mutable {
        self->connection_->pause(false);
        const GroupId claimed = self->actor_.identity.gid;
        if (std::ranges::count(user->groups, claimed) != 0) return self->complete_identity(std::move(request));
        self->reply(Error{ErrorCode::AccessDenied, format("user {} is not in group {}", user->user, claimed)});
      }));
}

void Session::complete_identity(wire::Request request) {
  const auto self = shared_from_this();
  const bool may_have_rights =
      !actor_.admin && service.engine.state().directory.grants_rights() && !is_any<wire::Ping>(request);
  if (!may_have_rights && !needs_directory(request, actor_, *service.engine.state().config))
    return serve(self, std::move(request));
  hold_frames();
  service.host.users.look_up(actor_.identity.uid, actor_.identity.gid,
                             service.engine.while_alive([self, request = std::move(request)](const auto& user) mutable {
                               const auto charged_later = self->charge();
                               self->actor_.identity = {user->uid, user->gid, user->user, user->group};
                               self->actor_.groups = user->group_names;
                               core::grant_rights(self->service.engine.state(), self->actor_);
                               self->connection_->pause(false);
                               serve(self, std::move(request));
                             }));
}

void Session::reply(const wire::Reply& reply) { reply_frame(wire::encode(reply)); }

void Session::reply_frame(std::string frame) {
  service.engine.when_durable([self = shared_from_this(), frame = std::move(frame)] {
    self->connection_->send(frame);
    if (self->connection_->backlog() == 0) return;
    // A caller who asks and never reads must not fill the controller's memory.
    self->connection_->pause(true);
    self->connection_->when_drained([connection = self->connection_.get()] { connection->pause(false); });
  });
}

void Session::send_page(const std::string& frame, net::Callback then) {
  connection_->send(frame);
  if (then) connection_->when_drained(std::move(then));
}

net::ConnectionPtr Session::surrender() {
  auto connection = connection_;
  connection->receive([](std::string_view) {}, [](net::CloseCause) {});
  service.watchers.on_close(*this, net::CloseCause::Lost);
  service.forget(*this);
  return connection;
}

}  // namespace sluice::controller
