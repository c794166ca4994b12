#include <algorithm>

#include "controller/federated_requests.h"
#include "controller/history.h"
#include "controller/requests.h"
#include "controller/reservation_names.h"
#include "controller/submit_filters.h"
#include "controller/submitting.h"
#include "core/cancel.h"
#include "core/configure.h"
#include "core/control.h"
#include "core/node_update.h"
#include "core/reservation_edit.h"
#include "core/submit.h"
#include "core/update.h"
#include "model/limits.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// It goes on to the end even if the command has gone. `earlier` has what other clusters and the site's filters said.
void run_sweep(const SessionPtr& session, const std::string& token, const std::shared_ptr<core::Sweep>& sweep,
               const wire::Outcomes& earlier) {
  auto& engine = session->service.engine;
  if (!sweep->advance(engine.state())) return engine.when_durable([=] { run_sweep(session, token, sweep, earlier); });
  auto outcomes = sweep->take_outcomes();
  outcomes.insert(outcomes.end(), earlier.jobs.begin(), earlier.jobs.end());
  conclude(session, token, wire::Reply{wire::Outcomes{std::move(outcomes), earlier.messages}});
}

void run_sweep(const SessionPtr& session, const std::string& token, core::Sweep sweep,
               const wire::Outcomes& earlier = {}) {
  run_sweep(session, token, std::make_shared<core::Sweep>(std::move(sweep)), earlier);
}

// `begin` is told what the site's filters make of `changes` for each job, if it has any.
void run_filtered_sweep(const SessionPtr& session, const std::string& token, const JobFilter& jobs,
                        const std::vector<Setting>& changes, const wire::Outcomes& earlier,
                        std::function<core::Sweep(std::shared_ptr<const core::Verdicts>)> begin) {
  auto& service = session->service;
  if (!filters_changes(*service.engine.state().config)) return run_sweep(session, token, begin(nullptr), earlier);
  submit_filters(service).screen(session->actor(), jobs, changes, [=, begin = std::move(begin)](const auto& change) {
    run_sweep(session, token, begin({change, &change->verdicts}), {earlier.jobs, change->messages});
  });
}

// Calls `change_here` for the jobs that this cluster is in charge of.
template <class Change>
void change_jobs(const SessionPtr& session, const std::string& token, Change request, const auto& change_here) {
  if (!names_federated_jobs(request.filter)) return change_here(std::move(request), wire::Outcomes());
  route_change<Change>(session, token, std::move(request),
                       [=](std::optional<Change> rest, std::vector<JobOutcome> far) {
                         wire::Outcomes outcomes{std::move(far)};
                         if (rest) return change_here(std::move(*rest), outcomes);
                         conclude(session, token, wire::Reply{std::move(outcomes)});
                       });
}

using Recalled = Result<std::vector<JobPtr>>;

// Calls back with the records of those jobs in `expressions` that have left the queue; at once if there are none.
void recall(const SessionPtr& session, const std::vector<std::string_view>& expressions,
            std::function<void(Recalled)> then) {
  auto& service = session->service;
  auto& state = service.engine.state();
  HistoryQuery query;
  for (const auto expression : expressions) {
    if (expression.size() > kMaxListBytes) return then(fail(ErrorCode::TooLarge, "the dependency is too long"));
    for (const JobId id : core::ids_to_recall(state, expression)) query.filter.jobs.push_back({id});
  }
  if (query.filter.jobs.empty()) return then({});
  auto keep_those_gone = [&service, pause = state.forgetting, then = std::move(then)](Recalled jobs) {
    auto& table = service.engine.state().jobs;
    if (jobs) std::erase_if(*jobs, [&](const JobPtr& job) { return table.find(job->key) != nullptr; });
    then(std::move(jobs));
  };
  // A job may depend on one that its owner cannot see, whether or not that is still in the queue.
  HistoryScan::start(service.engine, {.admin = true}, std::move(query), [&service, keep_those_gone](const auto& scan) {
    service.engine.in_background([&host = service.host, scan] { return newest_records(*scan, *host.history); },
                                 keep_those_gone);
  });
}

Blob make_blob(const Host& host, UserId owner, std::string bytes) {
  auto digest = store::digest_of(format("{}{}:{}", host.digest_salt, owner, store::digest_of(bytes)));
  return {std::move(digest), std::make_shared<const std::string>(std::move(bytes))};
}

bool is_allocation(const Submit& request) {
  if (request.test_only || request.components.empty()) return false;
  return request.components.front().kind != JobKind::Batch && request.components.front().kind != JobKind::Unattended;
}

void submit_now(const SessionPtr& session, const std::string& token, const core::Actor& user, Screened& job,
                const Recalled& recalled) {
  auto& service = session->service;
  Submit& request = job.request;
  const bool follow = is_allocation(request);
  auto fingerprint = std::move(request.fingerprint);
  auto submission =
      recalled ? prepare_submission(service.host, user.identity.uid, std::move(request)) : fail(recalled.error());
  if (submission) job.mark(*submission);
  auto& state = service.engine.state();
  auto accepted = submission
                      ? core::submit(state, user, session->actor().is_superuser(), std::move(*submission), *recalled)
                      : fail(submission.error());
  if (!accepted) return conclude(session, token, wire::Reply{with_messages(accepted.error(), std::move(job.messages))});
  // The launch goes out before the answer, and an allocation that starts at once is never seen to wait.
  service.engine.catch_up();
  conclude(session, token,
           wire::Reply{wire::Submitted{.id = accepted->id,
                                       .cluster_name = state.config->node.cluster_name,
                                       .warnings = std::move(job.messages),
                                       .expected_start = accepted->expected_start,
                                       .expected_allocation = std::move(accepted->expected_allocation),
                                       .fingerprint = std::move(fingerprint)}});
  if (follow) service.watchers.follow(*session, accepted->id);
}

void submit_screened(const SessionPtr& session, const std::string& token, const core::Actor& user,
                     const std::shared_ptr<Screened>& job) {
  std::vector<std::string_view> expressions;
  expressions.reserve(job->request.components.size());
  for (const auto& spec : job->request.components) expressions.push_back(spec.dependency);
  recall(session, expressions, [=](const Recalled& recalled) { submit_now(session, token, user, *job, recalled); });
}

void submit_as(const SessionPtr& session, const std::string& token, const core::Actor& user,
               const std::shared_ptr<Screened>& job) {
  auto& service = session->service;
  if (!screens_submissions(*service.engine.state().config)) return submit_screened(session, token, user, job);
  submit_filters(service).screen(session->actor(), user, job, [=](const Result<>& passed) {
    if (!passed) return conclude(session, token, wire::Reply{with_messages(passed.error(), std::move(job->messages))});
    const auto charged = session->charge();
    submit_screened(session, token, user, job);
  });
}

}  // namespace

Result<core::Submission> prepare_submission(const Host& host, UserId owner, Submit request) {
  core::Submission submission{
      .components = std::move(request.components), .test_only = request.test_only, .immediate = request.immediate};
  if (request.script.empty()) return submission;
  if (request.script.size() > kMaxScriptBytes) {
    return fail(ErrorCode::TooLarge, format("the script exceeds {} bytes", kMaxScriptBytes));
  }
  std::size_t environment_bytes = request.environment.limits.size() * sizeof(ResourceLimit);
  for (const auto& variable : request.environment.variables) environment_bytes += variable.size() + 1;
  if (environment_bytes > kMaxEnvironmentBytes + 1024) {
    return fail(ErrorCode::TooLarge, format("the environment exceeds {} bytes", kMaxEnvironmentBytes));
  }
  submission.script = make_blob(host, owner, std::move(request.script));
  submission.environment = make_blob(host, owner, wire::encode(request.environment));
  return submission;
}

void act_as(const SessionPtr& session, const std::string& token, UserId uid, std::optional<GroupId> gid,
            std::function<void(const core::Actor&)> then) {
  auto& service = session->service;
  const auto with_identity =
      service.engine.while_alive([=, &host = service.host, then = std::move(then)](const auto& user) {
        if (!user->known) return conclude(session, token, wire::Reply{Error{ErrorCode::InvalidUser}});
        then(actor_of(host, *user));
      });
  service.host.users.look_up(uid, gid.value_or(session->actor().identity.gid),
                             service.engine.while_alive([=, &host = service.host](const auto& user) {
                               host.users.look_up(uid, gid.value_or(user->primary_gid), with_identity);
                             }));
}

void conclude(const SessionPtr& session, const std::string& token, const wire::Reply& reply) {
  auto& service = session->service;
  auto frame = wire::encode(reply);
  if (std::holds_alternative<Error>(reply)) {
    service.receipts.abandon(token);
  } else if (!token.empty()) {
    auto& state = service.engine.state();
    service.receipts.finish(token, frame, state.now, state.batch);
  }
  session->reply_frame(std::move(frame));
}

void conclude(const SessionPtr& session, const std::string& token, const Result<>& result) {
  conclude(session, token, result ? wire::Reply{wire::Done{}} : wire::Reply{result.error()});
}

void change(const SessionPtr& session, const std::string& token, Submit request) {
  const auto host = session->host();
  for (auto& component : request.components) {
    if (split_once(component.submit_host, '.').before != host) component.submit_host = host;
  }
  const auto& caller = session->actor().identity;
  const auto* spec = request.components.empty() ? nullptr : request.components.data();
  const UserId uid = spec != nullptr ? spec->run_as_user.value_or(caller.uid) : caller.uid;
  const auto gid = spec != nullptr ? spec->run_as_group : std::nullopt;
  auto shared = std::make_shared<Screened>(std::move(request));
  if (uid == caller.uid && gid.value_or(caller.gid) == caller.gid)
    return submit_as(session, token, session->actor(), shared);
  if (caller.uid != 0) return conclude(session, token, wire::Reply{Error{ErrorCode::InvalidUser}});
  act_as(session, token, uid, gid, [=](const core::Actor& user) { submit_as(session, token, user, shared); });
}

void repeat_answer(const SessionPtr& session, const wire::Request& request, const std::string& frame) {
  session->reply_frame(frame);
  const auto* submit = std::get_if<Submit>(&request.body);
  if (submit == nullptr || !is_allocation(*submit)) return;
  const auto reply = wire::decode<wire::Reply>(frame);
  if (const auto* submitted = reply ? std::get_if<wire::Submitted>(&*reply) : nullptr) {
    session->service.watchers.follow(*session, submitted->id);
  }
}

void change(const SessionPtr& session, const std::string& token, const ReleaseAllocation& request) {
  conclude(session, token, core::release_allocation(session->service.engine.state(), session->actor(), request));
}

void change(const SessionPtr& session, const std::string& token, const Cancel& request) {
  change_jobs(session, token, request, [=](const Cancel& own, const wire::Outcomes& earlier) {
    run_sweep(session, token, core::cancel(session->service.engine.state(), session->actor(), own), earlier);
  });
}

void change(const SessionPtr& session, const std::string& token, const ControlJobs& request) {
  change_jobs(session, token, request, [=](const ControlJobs& own, const wire::Outcomes& earlier) {
    const auto begin = [=, actor = session->actor()](std::shared_ptr<const core::Verdicts> verdicts) {
      return core::control_jobs(session->service.engine.state(), actor, own, std::move(verdicts));
    };
    // To a filter, as in Slurm, these are changes of priority.
    const bool holds = own.verb == JobVerb::Hold || own.verb == JobVerb::UserHold;
    if (!holds && own.verb != JobVerb::Release) return run_sweep(session, token, begin(nullptr), earlier);
    run_filtered_sweep(session, token, own.filter, {{"Priority", std::to_string(holds ? 0 : kUnlimited)}}, earlier,
                       begin);
  });
}

void change(const SessionPtr& session, const std::string& token, UpdateJobs request) {
  change_jobs(session, token, std::move(request), [=](UpdateJobs own, const wire::Outcomes& earlier) {
    const auto shared = std::make_shared<UpdateJobs>(std::move(own));
    recall(session, {core::new_dependency(*shared)}, [=, actor = session->actor()](const Recalled& recalled) {
      if (!recalled) return conclude(session, token, wire::Reply{recalled.error()});
      run_filtered_sweep(session, token, shared->filter, shared->changes, earlier,
                         [=](std::shared_ptr<const core::Verdicts> verdicts) {
                           return core::update_jobs(session->service.engine.state(), actor, *shared, *recalled,
                                                    std::move(verdicts));
                         });
    });
  });
}

void change(const SessionPtr& session, const std::string& token, const UpdateStep& request) {
  run_sweep(session, token, core::update_step(session->service.engine.state(), session->actor(), request));
}

void change(const SessionPtr& session, const std::string& token, const UpdateNodes& request) {
  conclude(session, token, core::update_nodes(session->service.engine.state(), session->actor(), request));
}

void change(const SessionPtr& session, const std::string& token, const EditPartition& request) {
  conclude(session, token, core::edit_partition(session->service.engine.state(), session->actor(), request));
}

void change(const SessionPtr& session, const std::string& token, EditReservation request) {
  const auto apply = [=, actor = session->actor()](const Result<CheckedEdit>& checked) {
    auto& state = session->service.engine.state();
    const auto name =
        checked ? core::edit_reservation(state, actor, checked->edit, checked->members) : fail(checked.error());
    conclude(session, token, name ? wire::Reply{wire::ReservationEdited{*name}} : wire::Reply{name.error()});
  };
  if (!session->actor().operates() || request.changes.empty()) return apply(CheckedEdit{std::move(request)});
  session->service.engine.in_background([request = std::move(request)] { return check_names(request); }, apply);
}

void change(const SessionPtr& session, const std::string& token, wire::Reconfigure /*request*/) {
  if (!session->actor().admin) return conclude(session, token, wire::Reply{Error{ErrorCode::InvalidUser}});
  session->service.reconfigure([=](const Result<>& result) { conclude(session, token, result); });
}

}  // namespace sluice::controller
