// Jobs whose nodes are not all up.
#include <algorithm>

#include "core/attempts.h"
#include "core/cloud_state.h"
#include "core/dependencies.h"
#include "core/gates.h"
#include "core/nodes.h"
#include "core/partitions.h"
#include "core/policy.h"
#include "core/review.h"
#include "model/job_marks.h"

namespace sluice::core {
namespace {

Node& node_of(State& state, const NodeShare& share) { return *state.find_node(share.node); }

// Its steps then wait on its first node. VMs come all or not at all, so a job that has one never does.
bool may_start_early(const State& state, const JobRecord& job) {
  const auto& site = power_of(*state.config);
  const auto kind = job.spec->kind;
  if (job.het || job.allocation.shares.size() == 1 || kind == JobKind::Srun) return false;
  if (state.cloud && state.cloud->pools_of_partition.contains(job.allocation.partition)) return false;
  return !job.spec->wait_all_nodes.value_or(kind == JobKind::Batch ? site.batch_waits_for_all
                                                                   : site.salloc_waits_for_all);
}

// Each call goes on where the last stopped, which keeps a wide job linear.
bool has_all_nodes(State& state, const JobRecord& job) {
  const auto& shares = job.allocation.shares;
  auto& ready = state.power->ready_shares;
  auto& next = ready[job.key];
  while (next < shares.size() && is_powered_on(node_of(state, shares[next]))) ++next;
  if (next < shares.size()) return false;
  ready.erase(job.key);
  return true;
}

bool is_ready(State& state, const JobRecord& job) {
  return has_all_nodes(state, job) || (may_start_early(state, job) && is_powered_on(*state.find_node(batch_node(job))));
}

void set_price(State& state, Job& job) {
  const Money price = state.cloud ? price_of(state, *job) : 0;
  if (price != job->hourly_price) state.jobs.change(job, [&](JobRecord& record) { record.hourly_price = price; });
}

void check_gate(State& state, Job& job) {
  if (!is_active(job->state)) return;
  if (is_closed(*job, Gate::Power)) {
    if (!is_ready(state, *job)) return;
    set_price(state, job);
    open_gate(state, job, Gate::Power);
  } else if (job->gates == 0 && may_start_early(state, *job) && has_all_nodes(state, *job)) {
    // Now it can be told where all of the others are.
    order_launch(state, job, job->allocation.batch_share);
  }
}

void tell_follower(State& state, const Job& leader) {
  if (leader->spec->kind != JobKind::Batch) state.effects.transitions.push_back(leader.record);
}

void take_back(State& state, Job& job, bool frees_vms) {
  for (const auto& share : job->allocation.shares) {
    Node& node = node_of(state, share);
    node.jobs.erase(job->key);
    const auto& terms = terms_of(state, node);
    auto& power = node.record.power;
    const bool was_for_it = power.stage == PowerStage::Starting && node.jobs.empty() && !is_static(terms);
    if (frees_vms && terms.pool != nullptr && was_for_it) power.wants_down = PowerDown::Asap;
    // It is still fresh, so it need not go with the job.
    if (!frees_vms && terms.pool != nullptr && terms.pool->set->exclusive) {
      power.wants_down = PowerDown::No;
      state.batch.nodes.push_back(node.record);
    }
    review_soon(state, state.index_of(node));
  }
  state.scheduler->release(job->key);
  state.power->ready_shares.erase(job->key);
  // No record will show that time. One that was suspended or has shrunk pays, as when it is launched.
  if (job->suspend_time == 0 && job->earlier_sizes.empty())
    state.policy->books.refund(*job, job->start_time, state.now);
  state.jobs.change(job, [&](JobRecord& record) {
    record.state = JobState::Pending;
    record.allocation = {};
    record.allocated_tres.clear();
    record.earlier_sizes.clear();
    record.preempted.reset();
    record.start_time = record.end_time = record.suspend_time = record.suspended_for = 0;
    record.started_by = StartedBy::None;
    record.awaits_turn = false;
    record.gates = 0;
    record.hourly_price = 0;
    record.marks |= bit_of(Mark::TakenBack);
    apply_defaults(state, record);
  });
  state.note("job {} waits again: its nodes could not be had", display_id(*job));
}

// Empty if there is room.
std::string lack_of_room(State& state, const scheduler::Start& start) {
  std::set<NodeIndex> sleeping;
  for (const auto& placement : start.components) {
    for (const auto& share : placement.allocation.shares) {
      Node& node = node_of(state, share);
      if (terms_of(state, node).is_powered || sleeping.contains(state.index_of(node))) continue;
      for (const Node* host : with_mates(state, node)) sleeping.insert(state.index_of(*host));
    }
  }
  if (sleeping.empty()) return {};
  if (sleeping.size() > room_to_power(state)) return "max_powered_nodes leaves no room";
  if (!state.cloud) return {};
  auto totals = cloud_totals(state);
  for (const auto index : sleeping) {
    const Pool* pool = state.power->terms[index].pool;
    totals.vms += pool != nullptr ? 1 : 0;
    totals.hourly_cost += pool != nullptr ? highest_price(*pool) : 0;
  }
  return exceeded_cap(state, totals);
}

std::string_view power_cause_in(const State& state, std::string_view partition) {
  if (state.cloud) {
    const auto pools = state.cloud->pools_of_partition.find(partition);
    for (const Pool* pool :
         pools != state.cloud->pools_of_partition.end() ? std::span(pools->second) : std::span<const Pool*>()) {
      if (!pool->reserve.cause.empty() && (!pool->reserve.withheld.empty() || pool->reserve.room == 0) &&
          pool->powered < pool->nodes.size())
        return pool->reserve.cause;
    }
  }
  return {};
}

}  // namespace

bool afford_start(State& state, const scheduler::Start& start) {
  if (!state.cloud && room_to_power(state) == kUnlimited) return true;
  auto lack = lack_of_room(state, start);
  if (lack.empty()) return true;
  Job& leader = state.jobs.at(start.components.front().key);
  withdraw(state, leader);
  leader.parked = Reason::ReqNodeNotAvail;
  state.power->parked[leader->key] = std::move(lack);
  tell_follower(state, leader);
  return false;
}

void unpark_jobs(State& state) {
  state.power->unpark_time = kForever;
  for (const auto& [key, lack] : std::exchange(state.power->parked, {})) {
    if (const auto job = state.jobs.all().find(key); job != state.jobs.all().end()) request_review(state, job->second);
  }
}

void await_power(State& state, Job& job) {
  const auto* partition = find_partition(*state.config, job->allocation.partition);
  for (const auto& share : job->allocation.shares) {
    Node& node = node_of(state, share);
    const Pool* pool = terms_of(state, node).pool;
    const auto after_it = pool != nullptr && pool->set->exclusive                     ? PowerDown::Asap
                          : partition->power_down_on_idle && can_replace(state, node) ? PowerDown::WhenIdle
                                                                                      : PowerDown::No;
    if (auto& wanted = node.record.power.wants_down; wanted < after_it) {
      wanted = after_it;
      state.batch.nodes.push_back(node.record);
    } else if (is_powered_on(node)) {
      continue;
    }
    review_soon(state, state.index_of(node));
  }
  state.power->ready_shares.erase(job->key);
  is_ready(state, *job) ? set_price(state, job) : close_gate(state, job, Gate::Power);
}

void recheck_power(State& state, Job& job) {
  state.power->ready_shares.erase(job->key);
  check_gate(state, job);
}

void release_waiting_jobs(State& state, Node& node, bool has_come_up) {
  if (!state.power) return;
  for (const auto key : std::vector(node.jobs.begin(), node.jobs.end())) {
    Job& job = state.jobs.at(key);
    // A batch node may have been away when the last of the others came.
    if (has_come_up || batch_node(*job) == node.record.name) check_gate(state, job);
  }
}

void take_back_jobs(State& state, Node& node, bool frees_vms) {
  for (const auto key : std::vector(node.jobs.begin(), node.jobs.end())) {
    Job& job = state.jobs.at(key);
    if (!is_active(job->state) || job->gates == 0) continue;
    const auto components = state.jobs.components(job);
    for (Job* component : components) take_back(state, *component, frees_vms);
    for (Job* component : components) review(state, *component);
    wake_namesake(state, *job);
    tell_follower(state, *components.front());
  }
}

void refit_waiting_jobs(State& state, Node& node) {
  take_back_jobs(state, node, false);
  const Pool* pool = terms_of(state, node).pool;
  for (const auto index : pool != nullptr ? std::span(pool->nodes) : std::span<const NodeIndex>()) {
    if (!is_powered_on(state.nodes[index])) take_back_jobs(state, state.nodes[index], false);
  }
}

void cast_off_jobs(State& state, Node& node) {
  const bool was_down = std::exchange(node.record.down, true);
  evict_jobs(state, node);
  node.record.down = was_down;
}

void requeue_unlaunched(State& state, Node& node) {
  for (const auto key : std::vector(node.jobs.begin(), node.jobs.end())) {
    Job& job = state.jobs.at(key);
    if (is_active(job->state) && job->spec->kind == JobKind::Batch)
      requeue_job(
          state, job,
          {.state = JobState::NodeFail, .reason = Reason::NodeDown, .cause = EndCause::NodeFailure, .requeue = true});
  }
}

void explain_power(const State& state, JobKey leader, JobView& view) {
  using enum Reason;
  constexpr Reason kForNodes[] = {Resources, NodesNotAvailable, ReqNodeNotAvail, BadConstraints, PartitionConfig};
  if (std::ranges::count(kForNodes, view.reason) == 0) return;
  const auto parked = state.power->parked.find(leader);
  std::string_view cause;
  if (parked != state.power->parked.end() && view.reason == ReqNodeNotAvail) cause = parked->second;
  for (const auto name : split(view.job->spec->partitions)) {
    const auto* partition = find_partition(*state.config, name);
    const bool is_too_large = view.reason == BadConstraints || view.reason == PartitionConfig;
    if (is_too_large && (!state.cloud || partition == nullptr || !awaits_shape(state, *partition))) return;
    if (cause.empty()) cause = power_cause_in(state, name);
  }
  if (cause.empty() && !state.power->reserve.withheld.empty()) cause = state.power->reserve.cause;
  if (cause.empty()) return;
  view.reason = ReqNodeNotAvail;
  view.reason_detail = format("{}{}", kPowerDetail, cause);
}

}  // namespace sluice::core
