// sluice cloud
#include <algorithm>

#include "core/attempts.h"
#include "core/cloud_state.h"
#include "core/holds.h"
#include "core/nodes.h"
#include "core/preemption.h"

namespace sluice::core {
namespace {

using wire::CloudVerb;

// Of the 30 seconds that a Spot VM has left, for a job with a signal of its own. SIGTERM follows.
constexpr Seconds kSpotGrace = 15;

std::string_view state_of_vm(const NodePower& power) {
  if (power.stage == PowerStage::Stopping) return "deleting";
  if (power.stage == PowerStage::On) return "up";
  return power.is_made ? "booting" : "creating";
}

void list_resources(State& state, wire::CloudStatus& status) {
  const auto& cloud = *state.cloud;
  for (const auto& [name, pool] : cloud.pools) {
    const bool is_stopped = !pool.stop_cause.empty() || !pool.record.stopped_by.empty();
    const auto spending = std::ranges::find(cloud.spending.sets, name, &wire::SetSpending::set);
    const std::string_view cause = pool.reserve.cause;
    status.sets.push_back({name, static_cast<std::uint32_t>(pool.nodes.size()), pool.vms,
                           spending != cloud.spending.sets.end() ? spending->rate : 0, month_cost(cloud, name),
                           is_stopped      ? "stopped"
                           : cause.empty() ? "open"
                                           : "limited",
                           std::string(trim(split_once(cause, ':').after.value_or("")))});
    for (std::size_t position = 0; position < pool.nodes.size(); position += pool.set->slice_hosts) {
      const Node& node = state.nodes[pool.nodes[position]];
      const LiveLaunch* launch = launch_of(state, node);
      if (launch == nullptr || !launch->issued) continue;
      status.resources.push_back({pool.set->is_tpu() ? "slice" : "vm", node.record.name, launch->record.zone,
                                  launch->record.machine_type, std::string(state_of_vm(node.record.power))});
    }
  }
  for (const auto& [id, launch] : cloud.launches) {
    if (launch.record.companion != Companion::None)
      status.resources.push_back(resource_of(companion_of(launch.record), "in-use"));
  }
  status.resources.insert(status.resources.end(), cloud.strays.begin(), cloud.strays.end());
}

Result<std::vector<Pool*>> named_pools(Cloud& cloud, std::string_view names) {
  std::vector<Pool*> pools;
  for (const auto name : split(names)) {
    const auto found = cloud.pools.find(name);
    if (found == cloud.pools.end()) return fail(format("the controller makes VMs for no set {}", printable(name)));
    pools.push_back(&found->second);
  }
  if (!pools.empty()) return pools;
  for (auto& [name, pool] : cloud.pools) pools.push_back(&pool);
  return pools;
}

Result<> resume(State& state, const Actor& actor, std::string_view names) {
  const auto pools = named_pools(*state.cloud, names);
  if (!pools) return fail(pools.error());
  for (Pool* pool : *pools) {
    state.note("node set {} resumed by {}", pool->set->name, actor.identity.user);
    pool->record.stopped_by.clear();
    save_pool(state, *pool);
    reopen_pool(state, *pool);
  }
  return {};
}

void clean_up(State& state, const Actor& actor) {
  state.cloud->removal_failure.clear();
  state.note("all VMs are removed for {}", actor.identity.user);
  for (auto& [name, pool] : state.cloud->pools) {
    pool.record.stopped_by = actor.identity.user;
    save_pool(state, pool);
    for (const auto index : pool.nodes) review_soon(state, index);
  }
  state.power->rooms_outdated = true;
}

Result<std::vector<NodeIndex>> named_vms(const State& state, std::string_view names) {
  auto nodes = resolve_nodes(*state.config, names);
  if (!nodes || nodes->empty()) return fail(ErrorCode::InvalidNodeName);
  for (const auto index : *nodes) {
    const Node& node = state.nodes[index];
    if (!node.record.power.is_made) return fail(format("the controller has made no VM for node {}", node.record.name));
  }
  return nodes;
}

Result<> repair(State& state, const Actor& actor, std::string_view names) {
  const auto nodes = named_vms(state, names);
  if (!nodes) return fail(nodes.error());
  state.note("node {} is to be repaired for {}", fold_nodes(*state.config, *nodes), actor.identity.user);
  for (const auto index : *nodes) replace_node(state, state.nodes[index]);
  return {};
}

Result<> take_notice(State& state, const Actor& actor, const std::string& name) {
  if (!actor.admin && (name.empty() || actor.confined_to_node != name)) return fail(ErrorCode::AccessDenied);
  Node* node = state.find_node(name);
  if (node == nullptr) return fail(ErrorCode::InvalidNodeName);
  if (!is_powered_on(*node)) return {};
  state.note("node {} is being preempted by its cloud", name);
  if (is_vm_node(state, *node)) {
    state.cloud->doomed.insert(name);
    node->record.power.wants_down = PowerDown::Asap;
    save_node(state, *node);
    take_back_jobs(state, *node);
  } else {
    put_hold(state, *node, {"cloud", "preemption", "Preempted by its cloud"});
  }
  for (const auto key : std::vector(node->jobs.begin(), node->jobs.end())) {
    Job& job = state.jobs.at(key);
    const bool survives = job->spec->no_kill && batch_node(*job) != name;
    if (is_active(job->state) && !survives) preempt_with_node(state, job, kSpotGrace);
  }
  return {};
}

}  // namespace

Result<wire::CloudStatus> ask_cloud(State& state, const Actor& actor, const wire::CloudQuestion& question) {
  auto& cloud = *state.cloud;
  const bool only_reads = question.verb == CloudVerb::Status || question.verb == CloudVerb::Survey;
  const bool may_ask = actor.confined_to_node.empty() && (only_reads ? actor.operates() : actor.admin);
  if (question.verb != CloudVerb::Notice && !may_ask) return fail(ErrorCode::AccessDenied);
  accrue_spending(state);
  wire::CloudStatus status{.project = cloud.settings->project,
                           .epoch = state.counters.epoch,
                           .surveys_begun = cloud.surveys_begun,
                           .surveys_done = cloud.surveys_done,
                           .survey_failure = cloud.survey_failure,
                           .removal_failure = cloud.removal_failure,
                           .month_cost = month_cost(cloud),
                           .monthly_budget = cloud.settings->monthly_budget};
  switch (question.verb) {
    case CloudVerb::Status: list_resources(state, status); break;
    case CloudVerb::Survey: wake_cloud(cloud, cloud.survey_time = state.now); break;
    case CloudVerb::Resume: SLUICE_TRY(resume(state, actor, question.names)); break;
    case CloudVerb::Cleanup: clean_up(state, actor); break;
    case CloudVerb::Repair: SLUICE_TRY(repair(state, actor, question.names)); break;
    case CloudVerb::Notice: SLUICE_TRY(take_notice(state, actor, question.names)); return wire::CloudStatus{};
    default: return fail(ErrorCode::NotSupported);
  }
  return status;
}

}  // namespace sluice::core
