#include "core/nodes.h"

#include <algorithm>

#include "core/attempts.h"
#include "core/care.h"
#include "core/devices.h"
#include "core/events.h"
#include "core/holds.h"
#include "core/numbered_orders.h"
#include "core/policy.h"
#include "core/power.h"
#include "core/preemption.h"
#include "core/requeue_rules.h"
#include "core/reservations.h"
#include "core/steps.h"
#include "core/triggers.h"
#include "model/power.h"

namespace sluice::core {
namespace {

Owner controller_itself() { return {.user = "root"}; }

// What the node has less of than its definition says.
std::string shortfall(const NodeConfig& defined, const Hardware& found, bool checks_disk,
                      std::uint32_t memory_percent) {
  const auto cpus = found.sockets * found.cores_per_socket * found.threads_per_core;
  if (cpus < defined.cpus) return format("Low CPUs (reported:{} < configured:{})", cpus, defined.cpus);
  if (found.memory * 100 < defined.memory * memory_percent) {
    return format("Low RealMemory (reported:{} < configured:{})", found.memory, defined.memory);
  }
  if (checks_disk && found.tmp_disk < defined.tmp_disk) {
    return format("Low TmpDisk (reported:{} < configured:{})", found.tmp_disk, defined.tmp_disk);
  }
  return {};
}

void check_hardware(State& state, Node& node) {
  const auto index = state.index_of(node);
  const auto& defined = state.site.nodes[index];
  if (defined.memory == 0 && state.config->nodes[index].memory != node.record.hardware.memory) {
    state.config_outdated = true;
  }
  const bool trusted = state.trust_configured_hardware || state.config->node.trust_configured_hardware;
  // A node measures /tmp, since it registers before it has the settings.
  const bool checks_disk = state.config->node.tmp_fs.empty() || state.config->node.tmp_fs == "/tmp";
  const auto percent =
      power_of(*state.config).least_memory_percent.value_or(defined.state == InitialNodeState::Cloud ? 90 : 100);
  auto problem = take_in_devices(state, node);
  if (auto lack = shortfall(defined, node.record.hardware, checks_disk, percent); !lack.empty())
    problem = std::move(lack);
  if (trusted) problem.clear();
  node.invalid_registration = !problem.empty();
  if (node.invalid_registration) put_hold(state, node, {"registration", "registration", std::move(problem)});
}

void go_down(State& state, Node& node, std::string reason) {
  if (!std::exchange(node.record.down, true)) {
    state.note("node {} down: {}", node.record.name, reason);
    if (node.record.reason.empty()) set_reason(state, node, std::move(reason), controller_itself());
    if (state.power) note_lost(state, node);
  }
}

// The node has lost track of its work: whatever it may have started has ended, and must not be sent again.
void handle_amnesia(State& state, Node& node, bool rebooted) {
  const bool was_down = std::exchange(node.record.down, true);
  evict_jobs(state, node);
  node.record.down = was_down;
  if (rebooted && state.config->return_to_service != 2 && !node.record.drain &&
      node.record.reboot == RebootStage::None) {
    if (std::exchange(node.record.went_silent, false)) set_reason(state, node, "", {});
    go_down(state, node, "Node unexpectedly rebooted");
  }
}

void repeat_orders(State& state, Node& node, Job& job, bool node_has_it) {
  const auto& name = node.record.name;
  if (!is_active(job->state)) {
    state.effects.orders.push_back(
        {name, Terminate{attempt_of(*job), end_cause_of(*job), false, job->exit, job->derived_exit}});
    return;
  }
  if (job->gates != 0) return;
  const auto& shares = job->allocation.shares;
  if (!node_has_it) {
    order_launch(state, job, std::ranges::find(shares, name, &NodeShare::node) - shares.begin());
  } else if (step_manager(state, *job) == name) {
    state.effects.orders.push_back({name, ReviseAttempt{job.record}});
  } else {
    for (const Job* component : state.jobs.components(job)) {
      if (!(*component)->earlier_sizes.empty())
        state.effects.orders.push_back({name, ReviseAttempt{node_list_of(**component)}});
    }
  }
  if (job->suspend_time != 0) {
    state.effects.orders.push_back({name, SetSuspended{attempt_of(*job), job->state == JobState::Suspended}});
  }
}

void give_up_missing(State& state, Node& node, const std::set<AttemptId>& listed) {
  for (const auto key : std::vector(node.jobs.begin(), node.jobs.end())) {
    Job& job = state.jobs.at(key);
    if (!is_active(job->state) || job->gates != 0 || listed.contains(attempt_of(*job))) continue;
    state.jobs.change(job, [](JobRecord& record) { record.failure = "its result is not in the restored backup"; });
    Ending ending{JobState::NodeFail, Reason::None, EndCause::NodeFailure};
    ending.already_clear = &node;
    // Nobody knows when it ended, and a backup may be weeks old. So it is charged only what is certain.
    ending.time = earliest_end(*job);
    end_job(state, job, ending);
  }
}

Ending ending_of(const AttemptEnded& ended) {
  if (ended.out_of_memory) return {JobState::OutOfMemory, Reason::OutOfMemory};
  if (!ended.failure.empty()) return {JobState::Failed, Reason::JobLaunchFailure};
  if (ended.cancelled) return {JobState::Cancelled};
  if (ended.exit.signal != 0) return {JobState::Failed, Reason::RaisedSignal};
  if (ended.exit.code != 0) return {JobState::Failed, Reason::NonZeroExitCode};
  return {JobState::Completed};
}

void record_result(State& state, Job& job, const AttemptEnded& ended) {
  // The controller may have been away, and on its return have timed out a job that had ended within its limit.
  const bool in_time = job->state == JobState::Timeout && ended.end_time != 0 &&
                       ended.end_time < job->start_time + job->suspended_for + job->time_limit &&
                       ended.end_time < job->end_time;
  state.jobs.change(job, [&](JobRecord& record) {
    if (record.spec->kind == JobKind::Batch || record.exit == ExitStatus{}) record.exit = ended.exit;
    record.batch_usage = ended.usage;
    if (!ended.failure.empty()) record.failure = ended.failure;
    // srun may have ended the job first, with only its exit code.
    const bool starved = ended.out_of_memory && record.state == JobState::Failed;
    if (!in_time && !starved) return;
    record.state = ending_of(ended).state;
    record.reason = ending_of(ended).reason;
    if (!in_time) return;
    const Instant timed_out = std::exchange(record.end_time, std::max(ended.end_time, earliest_end(record)));
    state.policy->books.refund(record, record.end_time, timed_out);
  });
}

}  // namespace

void register_node(State& state, Node& node, const Registration& registration) {
  auto& record = node.record;
  node.connected = false;
  node.superseded.clear();
  const FormerSelf before{record.incarnation, record.hardware.machine};
  const bool comes_up = !is_powered_on(node);
  if (!comes_up && !record.incarnation.empty() && record.incarnation != registration.incarnation &&
      record.reboot != RebootStage::Issued) {
    // Boot times wander by a second or so, as the clock is adjusted.
    handle_amnesia(state, node, registration.hardware.boot_time > record.hardware.boot_time + 5);
  }
  node.connected = true;
  node.health = registration.health;
  node.heard_time = state.now;
  node.daemon_start_time = registration.start_time;
  node.version = registration.release;
  record.incarnation = registration.incarnation;
  record.hardware = registration.hardware;
  record.peer_address = registration.address;
  record.peer_port = registration.peer_port;
  record.future = false;
  const bool is_cloud = state.site.nodes[state.index_of(node)].state == InitialNodeState::Cloud;
  if (!record.definition.empty() || record.power.is_made || (is_cloud && power_of(*state.config).registers_addresses))
    record.address = registration.address;
  power_on(state, node);
  state.note("node {} registered with {} attempts", record.name, registration.attempts.size());
  check_hardware(state, node);
  const auto policy = state.config->return_to_service;
  if (record.down && !node.invalid_registration && (policy == 2 || (policy == 1 && record.went_silent))) {
    record.down = record.went_silent = false;
    if (!record.drain) set_reason(state, node, "", {});
    state.note("node {} returned to service", record.name);
  }

  std::set<AttemptId> listed(registration.attempts.begin(), registration.attempts.end());
  if (std::exchange(record.from_backup, false)) give_up_missing(state, node, listed);
  for (const auto key : node.jobs) {
    Job& job = state.jobs.at(key);
    repeat_orders(state, node, job, listed.erase(attempt_of(*job)) != 0);
  }
  repeat_numbered_orders(state, node);
  for (const auto attempt : listed) supersede(state, node, attempt, EndCause::Superseded);
  care_for_arrival(state, node, before);
  save_node(state, node);
  release_waiting_jobs(state, node, comes_up);
}

void recheck_hardware(State& state, Node& node) {
  const bool was_invalid = node.invalid_registration;
  check_hardware(state, node);
  if (node.invalid_registration != was_invalid) save_node(state, node);
}

void node_disconnected(State& state, Node& node) {
  if (!std::exchange(node.connected, false)) return;
  node.heard_time = state.now;
  state.note("node {} disconnected", node.record.name);
  review_node(state, node);
}

void excuse_silence(State& state) {
  for (auto& node : state.nodes) node.heard_time = state.now;
}

void node_heartbeat(State& state, Node& node, NodeHealth health) {
  node.health = health;
  node.heard_time = state.now;
}

void node_reports(State& state, Node& node, const AttemptEnded& ended) {
  record_steps(state, node, ended.steps);
  if (!ended.cleaning) {
    state.effects.orders.push_back({node.record.name, ForgetAttempt{ended.attempt}});
    if (node.superseded.erase(ended.attempt) != 0) review_node(state, node);
  }
  Job* job = state.jobs.find(ended.attempt);
  if (job == nullptr || !node.jobs.contains(ended.attempt.job)) return;
  note_stage_failures(state, *job, node, ended);
  if (ended.joules != 0) state.jobs.change(*job, [&](JobRecord& record) { record.joules += ended.joules; });
  const bool from_batch_node = batch_node(**job) == node.record.name;
  if (!is_active((*job)->state)) {
    if (from_batch_node) record_result(state, *job, ended);
    if (!ended.cleaning) clear_node(state, *job, node);
    return;
  }
  auto report = ended;
  if (!from_batch_node && report.failure.empty()) report.failure = format("node {} gave it up", node.record.name);
  record_result(state, *job, report);
  const Node* clear = ended.cleaning ? nullptr : &node;
  if ((*job)->preempted) return finish_preemption(state, *job, clear);
  auto ending = ending_of(report);
  ending.already_clear = clear;
  if (report.cancelled) ending.cancelled_by = (*job)->owner.uid;
  ending.time = report.end_time;
  end_as_reported(state, *job, ending, report);
}

void node_reports(State& state, Node& node, const StepsChanged& changed) {
  record_steps(state, node, changed.steps);
  state.effects.orders.push_back({node.record.name, StepsCommitted{changed.serial}});
}

std::optional<GroupId> group_of_work(State& state, const Node& node, UserId user, GroupId wanted) {
  std::optional<GroupId> found;
  for (const auto key : node.jobs) {
    if (state.jobs.all().at(key).summary.uid != user) continue;
    found = state.jobs.at(key)->owner.gid;
    if (found == wanted) break;
  }
  return found;
}

void review_node(State& state, Node& node) {
  auto& record = node.record;
  if (record.resume_time != 0 && record.resume_time <= state.now) {
    return_to_service(state, node);
    state.batch.nodes.push_back(record);
  }
  const auto timeout = state.config->node.node_timeout;
  const bool awaited = timeout != 0 && !record.incarnation.empty() && record.reboot != RebootStage::Issued &&
                       is_powered_on(node) && (!record.down || node.connected || !node.jobs.empty());
  Instant wake_time = awaited ? node.heard_time + timeout : kForever;
  if (wake_time <= state.now) {
    if (std::exchange(node.connected, false)) state.effects.orders.push_back({record.name, Disconnect{}});
    if (!record.down) record.went_silent = true;
    go_down(state, node, "Not responding");
    evict_jobs(state, node);
    state.batch.nodes.push_back(record);
    wake_time = kForever;
  }
  if (record.resume_time != 0) wake_time = std::min(wake_time, record.resume_time);
  const auto index = state.index_of(node);
  state.node_timers.erase({std::exchange(node.wake_time, wake_time), index});
  if (wake_time != kForever) state.node_timers.emplace(wake_time, index);
  note_node_state(state, node);
  nudge_care(state, node);
  if (record.down || record.drain || record.fail) nudge_reservations(state);
  const bool is_at_hand = state.power ? follow_power(state, node) : node.connected;
  state.scheduler->set_usable(index, is_at_hand && node.superseded.empty() && !is_withheld(node) &&
                                         !node.invalid_registration && !record.down && !record.drain && !record.fail &&
                                         !record.future && state.config->nodes[index].memory != 0);
}

void save_node(State& state, Node& node) {
  state.batch.nodes.push_back(node.record);
  review_node(state, node);
}

void set_reason(State& state, Node& node, std::string reason, const Owner& by) {
  node.record.reason_time = reason.empty() ? 0 : state.now;
  node.record.reason = std::move(reason);
  node.record.reason_user = by.user;
  node.record.reason_uid = by.uid;
}

void shut_out(State& state, Node& node, std::string reason, const Owner& by) {
  node_disconnected(state, node);
  node.record.down = true;
  node.record.went_silent = false;
  node.record.resume_time = 0;
  set_reason(state, node, std::move(reason), by);
  evict_jobs(state, node);
  save_node(state, node);
}

void evict_jobs(State& state, Node& node) {
  drop_numbered_orders(state, node);
  for (const auto key : std::vector(node.jobs.begin(), node.jobs.end())) {
    if (!node.jobs.contains(key)) continue;
    note_lost_node(state, key);
    Job& job = state.jobs.at(key);
    if (!is_active(job->state)) {
      if (!node.connected) clear_node(state, job, node);
    } else if (job->spec->no_kill && batch_node(*job) != node.record.name) {
      drop_share(state, job, node.record.name, EndCause::NodeFailure);
      tell_later_nodes_of_loss(state, job);
    } else {
      state.jobs.change(job, [&](JobRecord& record) { record.failed_node = node.record.name; });
      fail_with_node(state, job);
    }
  }
}

void return_to_service(State& state, Node& node) {
  auto& record = node.record;
  record.down = record.fail = record.future = record.went_silent = false;
  lift_all_holds(state, node);
  record.resume_time = 0;
  set_reason(state, node, "", {});
  if (!node.connected) node.heard_time = state.now;
  state.note("node {} returned to service", record.name);
}

void supersede(State& state, Node& node, AttemptId attempt, EndCause cause) {
  if (!node.connected) return;  // Registering will bring it up.
  node.superseded.insert(attempt);
  state.effects.orders.push_back({node.record.name, Terminate{attempt, cause}});
  review_node(state, node);
}

}  // namespace sluice::core
