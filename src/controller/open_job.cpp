// Connects a command with the daemon of a job's batch node.
#include <algorithm>
#include <utility>

#include "controller/history.h"
#include "controller/requests.h"
#include "core/attempts.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

Result<JobPtr> job_to_open(core::State& state, const core::Actor& actor, const wire::OpenJob& request) {
  // An array's id is also that of its last task, as SLURM_JOB_ID gives it.
  core::Job* job = request.job.tasks.empty() && !request.job.het_offset ? state.jobs.find(request.job.id) : nullptr;
  if (job == nullptr) {
    const auto keys = state.jobs.resolve(request.job);
    if (keys.empty()) return fail(ErrorCode::InvalidJobId);
    job = &state.jobs.at(keys.front());
  }
  job = state.jobs.components(*job).front();
  if (!actor.may_act_as_owner(**job)) return fail(ErrorCode::AccessDenied);
  if ((*job)->state == JobState::Pending || shown_state(**job) == JobState::Configuring)
    return fail(ErrorCode::JobPending);
  const bool superseded = request.attempt && *request.attempt != attempt_of(**job);
  // While it completes, an srun that was cut off still has output and a status to collect.
  const bool reachable = request.attempt ? core::holds_nodes(**job) : is_active((*job)->state);
  if (superseded || (*job)->allocation.shares.empty() || (!reachable && !request.for_output)) {
    return fail(ErrorCode::AlreadyDone);
  }
  return job->record;
}

// Its output outlasts its place in the queue.
Result<JobPtr> past_job_to_open(HistoryScan& scan, store::HistoryReader& reader, const core::Actor& actor, JobId id) {
  const auto jobs = newest_records(scan, reader);
  SLUICE_TRY(jobs);
  const auto job = std::ranges::find(*jobs, id, [](const JobPtr& one) { return one->id; });
  if (job == jobs->end()) return fail(ErrorCode::InvalidJobId);
  if (!actor.may_act_as_owner(**job)) return fail(ErrorCode::AccessDenied);
  if ((*job)->allocation.shares.empty()) return fail(ErrorCode::AlreadyDone);
  return *job;
}

void open(const SessionPtr& session, wire::OpenJob request, const Result<JobPtr>& found) {
  auto& service = session->service;
  const auto turn_away = [&](const wire::Reply& reply) {
    service.engine.when_durable([session, frame = wire::encode(reply)] {
      session->send_page(frame, {});
      session->surrender()->close();
    });
  };
  if (!found) return turn_away(found.error());
  const JobRecord& job = **found;
  const auto* peer = service.nodes.find(core::batch_node(job));
  if (peer == nullptr)
    return turn_away(Error{ErrorCode::Unreachable, format("node {} is away", core::batch_node(job))});
  request.attempt = attempt_of(job);
  if (session->is_local() && !request.no_redirect && !peer->local_socket.empty()) {
    return turn_away(wire::Redirect{peer->local_socket, *request.attempt});
  }
  // The owner chooses the output's path, and must not make an administrator read any other file.
  const net::Caller owner{job.owner.uid, job.owner.gid};
  service.engine.when_durable([session, link = peer->link, owner, request = std::move(request)] {
    const auto command = session->surrender();
    const bool as_owner = request.for_output && command->caller().uid != owner.uid;
    const auto channel = link->open_channel(as_owner ? owner : command->caller());
    channel->send(wire::encode(wire::Request{.body = request}));
    net::splice(command, channel);
    command->pause(false);
  });
}

}  // namespace

void answer(const SessionPtr& session, wire::OpenJob request) {
  auto& service = session->service;
  // Frames of the step protocol may follow at once, and are not the controller's to read.
  session->hold_frames();
  const auto job = job_to_open(service.engine.state(), session->actor(), request);
  if (job || job.error().code != ErrorCode::InvalidJobId || !request.for_output) {
    return open(session, std::move(request), job);
  }
  HistoryScan::start(service.engine, session->actor(), {{.jobs = {{.id = request.job.id}}}},
                     [&service, session, request](const auto& scan) {
                       service.engine.in_background(
                           [&host = service.host, scan, actor = session->actor(), id = request.job.id] {
                             return past_job_to_open(*scan, *host.history, actor, id);
                           },
                           [session, request](const Result<JobPtr>& past) { open(session, request, past); });
                     });
}

}  // namespace sluice::controller
