#include "controller/watchers.h"

#include <algorithm>

#include "controller/history.h"
#include "controller/session.h"
#include "core/attempts.h"
#include "core/cancel.h"
#include "core/listing.h"
#include "model/federation.h"
#include "wire/codec.h"

namespace sluice::controller {
namespace {

// Longer than a command takes to give up on a restart (cli/client.cpp).
constexpr std::int64_t kFollowerGraceMs = 90'000;
constexpr std::int64_t kProgressIntervalMs = 250;

wire::Reply result_of(HistoryScan& scan, store::HistoryReader& reader, const std::vector<JobRef>& refs) {
  const auto jobs = newest_records(scan, reader);
  if (!jobs) return jobs.error();
  wire::WaitProgress result{.finished = true};
  std::set<JobId> found;
  for (const auto& job : *jobs) {
    const int least = job->state == JobState::Completed ? 0 : 1;
    result.status = std::max<std::uint32_t>(result.status, std::max(shell_status(job->exit), least));
    result.exit_code = std::max<std::uint32_t>({result.exit_code, job->exit.code, static_cast<std::uint32_t>(least)});
    found.insert({job->id, job->array ? job->array->id : job->id, job->het ? job->het->leader : job->id});
  }
  for (const auto& ref : refs) {
    if (!found.contains(ref.id)) return Error{ErrorCode::InvalidJobId, to_string(ref)};
  }
  return result;
}

}  // namespace

void Watchers::await_followers() {
  auto& jobs = service_.engine.state().jobs;
  for (const auto& [key, job] : jobs.all()) {
    if (!job.summary.is_batch && core::needs_follower(*jobs.at(key))) await_follower(key);
  }
}

void Watchers::follow(Session& session, JobId id) {
  const core::Job* job = service_.engine.state().jobs.find(id);
  if (job == nullptr || (*job)->spec->kind == JobKind::Batch) return session.reply(Error{ErrorCode::InvalidJobId});
  if (!session.actor().may_act_as_owner(**job)) return session.reply(Error{ErrorCode::AccessDenied});
  const JobKey key = (*job)->key;
  // It closed while its submission waited for history or the user directory.
  if (!service_.serves(session)) return await_follower(key);
  if (const auto other = followed_.find(&session); other != followed_.end() && other->second != key) {
    return session.reply(Error{ErrorCode::NotSupported, "a connection follows one allocation"});
  }
  if (const auto earlier = followers_.find(key); earlier != followers_.end()) followed_.erase(earlier->second);
  followers_[key] = &session;
  followed_[&session] = key;
  unfollowed_.erase(key);
  send_allocation(session, key);
}

void Watchers::send_allocation(Session& session, JobKey leader) {
  auto& state = service_.engine.state();
  core::Job* job = state.jobs.find(leader);
  if (job == nullptr) return;
  wire::AllocationState allocation{.settings = state.config->node};
  for (const core::Job* component : state.jobs.components(*job)) {
    allocation.components.push_back(core::view_of(state, component->record));
  }
  if (session.is_local() && is_active((*job)->state)) {
    if (const auto* peer = service_.nodes.find(core::batch_node(**job)))
      allocation.batch_node_socket = peer->local_socket;
  }
  session.reply(allocation);
}

void Watchers::await_follower(JobKey job) {
  unfollowed_[job] = service_.host.loop.after(kFollowerGraceMs, [this, job] {
    core::abandon_allocation(service_.engine.state(), job);
    unfollowed_.erase(job);
  });
}

void Watchers::wait(Session& session, wire::WaitForJobs request) {
  if (request.jobs.empty()) return session.reply(Error{ErrorCode::InvalidJobId});
  auto& state = service_.engine.state();
  const core::Sight sight(state, session.actor(), core::Sight::Of::Records);
  for (const auto& ref : request.jobs) {
    if (sight.hides_job(state, ref.id)) return session.reply(Error{ErrorCode::InvalidJobId, to_string(ref)});
  }
  stop_waiting(session);
  waits_[&session] = {std::move(request.jobs)};
  continue_wait(session);
  if (request.progress && waits_.contains(&session)) report_progress(session);
}

void Watchers::continue_wait(Session& session) {
  auto& state = service_.engine.state();
  Wait& wait = waits_.at(&session);
  while (wait.finished < wait.jobs.size() && !core::has_unfinished(state, wait.jobs[wait.finished])) ++wait.finished;
  if (wait.finished < wait.jobs.size()) {
    sleepers_.emplace(wait.jobs[wait.finished].id, &session);
    return;
  }
  auto refs = std::move(wait.jobs);
  waits_.erase(&session);
  const auto self = session.shared_from_this();
  HistoryScan::start(service_.engine, session.actor(), {{.jobs = refs}}, [this, refs, self](const auto& scan) {
    service_.engine.in_background([&host = service_.host, scan, refs] { return result_of(*scan, *host.history, refs); },
                                  [self](const wire::Reply& reply) { self->reply(reply); });
  });
}

void Watchers::report_progress(Session& session) {
  Wait& wait = waits_.at(&session);
  wire::WaitProgress progress;
  for (const auto& ref : std::span(wait.jobs).subspan(wait.finished)) {
    progress.unfinished_tasks += core::unfinished_tasks(service_.engine.state(), ref);
  }
  session.reply(progress);
  wait.progress_timer = service_.host.loop.after(kProgressIntervalMs, [this, &session] { report_progress(session); });
}

void Watchers::stop_waiting(Session& session) {
  const auto wait = waits_.extract(&session);
  if (!wait.empty()) sleepers_.erase({wait.mapped().jobs[wait.mapped().finished].id, &session});
}

void Watchers::on_transition(const JobRecord& job) {
  if (const auto follower = followers_.find(job.key); follower != followers_.end()) {
    // It tells srun only that a later command will not find the job running, so it need not wait for the disk.
    if (is_finished(job) && job.spec->kind == JobKind::Srun) {
      follower->second->send_page(wire::encode(wire::Reply{wire::WaitProgress{.finished = true}}), nullptr);
    }
    send_allocation(*follower->second, job.key);
  } else if (is_taken_copy(job) && core::needs_follower(job) && !unfollowed_.contains(job.key)) {
    await_follower(job.key);
  }
  if (!is_finished(job)) return;
  for (const JobId id : {job.id, job.array ? job.array->id : 0, job.het ? job.het->leader : 0}) {
    std::vector<Session*> woken;
    for (auto it = sleepers_.lower_bound({id, nullptr}); it != sleepers_.end() && it->first == id;) {
      woken.push_back(it->second);
      it = sleepers_.erase(it);
    }
    for (Session* session : woken) continue_wait(*session);
  }
}

void Watchers::on_close(Session& session, net::CloseCause cause) {
  stop_waiting(session);
  const auto followed = followed_.extract(&session);
  if (followed.empty()) return;
  followers_.erase(followed.mapped());
  if (service_.engine.fault()) return;
  if (cause == net::CloseCause::Lost) return await_follower(followed.mapped());
  core::abandon_allocation(service_.engine.state(), followed.mapped());
}

}  // namespace sluice::controller
