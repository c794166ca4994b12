// One VM's way from its launch to its removal.
#include <algorithm>

#include "core/cloud_state.h"
#include "core/events.h"
#include "core/holds.h"
#include "core/nodes.h"
#include "core/roster.h"
#include "model/care.h"

namespace sluice::core {
namespace {

constexpr std::uint32_t kMostFailedBoots = 3;
constexpr Seconds kPauseAfterFailure = 5;

// Nothing was made for it, and nothing more is tried.
void give_up(State& state, Node& node) {
  take_back_jobs(state, node);
  terms_of(state, node).not_before = state.now + kPauseAfterFailure;
  finish_power_down(state, node);
}

// Takes what its launch has come to. False if that is the end of it.
bool settle(State& state, Node& node, const LiveLaunch& launch) {
  auto& power = node.record.power;
  if (const MadeVm* made = find_made(launch.record, node.record.name)) {
    power.is_made = true;
    power.since = state.now;
    power.instance_id = made->id;
    power.instance_type = launch.record.machine_type;
    note_instance(state, node);
    state.batch.nodes.push_back(node.record);
    return true;
  }
  const bool is_taken = std::ranges::count(launch.foreign, node.record.name) != 0;
  if (is_taken) {
    node.record.down = true;
    set_reason(state, node, format("A VM in {} that is not this cluster's has its name", launch.record.zone),
               {.user = "root"});
  }
  const bool ends = power.stage == PowerStage::Starting && (is_taken || launch.given_up);
  ends ? give_up(state, node) : leave_launch(state, node);
  return !ends;
}

void count_failed_boot(State& state, Node& node) {
  LiveLaunch* launch = launch_of(state, node);
  Pool& pool = *terms_of(state, node).pool;
  if (launch == nullptr || !launch->issued || std::exchange(launch->failed_boot, true)) return;
  if (++pool.failed_boots < kMostFailedBoots) return;
  stop_pool(
      state, pool,
      format("{} launches in a row have not {}", kMostFailedBoots, launch->record.resolved ? "joined" : "finished"));
}

}  // namespace

VmAddress address_of(const VmLaunch& launch, const Node& node) {
  const MadeVm* made = find_made(launch, node.record.name);
  return {launch.is_slice ? launch.names.front() : node.record.name, launch.zone, launch.id, launch.is_slice,
          made != nullptr ? made->id : ""};
}

void attend_vm(State& state, Node& node) {
  const auto& power = node.record.power;
  LiveLaunch* launch = launch_of(state, node);
  if (launch != nullptr && launch->record.resolved && !power.is_made && !settle(state, node, *launch)) return;
  launch = launch_of(state, node);
  if (power.stage == PowerStage::Starting) return launch == nullptr ? gather(state, node) : void();
  if (launch == nullptr || !launch->issued) return finish_power_down(state, node);
  if (power.is_made) {
    const auto& set = *terms_of(state, node).pool->set;
    const bool keeps_quiet = power.parting == Parting::FaultyHost && !set.reports_faults;
    remove_vm(state, address_of(launch->record, node), keeps_quiet ? Parting::Plain : power.parting);
  } else if (launch->record.companion == Companion::InstanceGroup && !std::exchange(launch->cancelled, true)) {
    call_cloud(state, CancelLaunch{launch->record.id});
  }
}

void fail_to_boot(State& state, Node& node) {
  node.record.power.parting = Parting::NeverJoined;
  lose_vm(state, node, "did not join within ResumeTimeout");
}

void lose_vm(State& state, Node& node, std::string_view why) {
  state.note("the VM of node {} {}", node.record.name, why);
  if (!is_powered_on(node)) count_failed_boot(state, node);
  lose_machine(state, node);
}

bool check_vm(State& state, Node& node) {
  if (!node.record.power.is_made || (!node.connected && state.cloud->doomed.contains(node.record.name))) {
    lose_vm(state, node, "is gone");
    return false;
  }
  if (!node.connected) survey_soon(state);
  return true;
}

void welcome_vm(State& state, Node& node) {
  Pool& pool = *terms_of(state, node).pool;
  LiveLaunch* launch = launch_of(state, node);
  if (launch != nullptr && ++launch->joined == launch->record.made.size()) {
    pool.failed_boots = 0;
    if (pool.stop_cause.empty()) pool.last_words.clear();
  }
  trust_first_vm(state, pool, node);
}

void forget_vm(State& state, Node& node) {
  leave_launch(state, node);
  forget_host(state, node.record.name);
  // Or else it would stay drained for the faults of a VM that is gone, with none to clear it.
  for (const auto& hold : node.care && !node.record.power.wants_up ? node.care->holds : std::vector<NodeHold>()) {
    if (!hold.machine.empty()) lift_hold(state, node, hold.owner);
  }
  state.cloud->doomed.erase(node.record.name);
  if (node.record.power.place.empty()) return;
  state.cloud->topology_time = std::min(state.cloud->topology_time, state.now + 1);
  wake_cloud(*state.cloud, state.cloud->topology_time);
}

void remove_vm(State& state, VmAddress vm, Parting parting) {
  if (state.cloud->removing.emplace(vm.launch, vm.name).second) call_cloud(state, RemoveVm{std::move(vm), parting});
}

void take_removal(State& state, const VmRemoved& removed) {
  auto& cloud = *state.cloud;
  const auto& vm = removed.vm;
  cloud.removing.erase({vm.launch, vm.name});
  if (!removed.failure.empty())
    state.note("{}", cloud.removal_failure = format("VM {} cannot be deleted: {}", vm.name, removed.failure));
  Node* first = state.find_node(vm.name);
  if (first == nullptr || first->record.power.launch != vm.launch || !first->record.power.is_made) return;
  Pool& pool = *terms_of(state, *first).pool;
  if (!removed.last_words.empty()) {
    state.note("the startup script of {} said: {}", vm.name, removed.last_words);
    pool.last_words = removed.last_words;
    state.power->rooms_outdated = true;
  }
  // More VMs could not be deleted either.
  if (!removed.failure.empty()) stop_pool(state, pool, cloud.removal_failure);
  for (Node* node : with_mates(state, *first)) {
    if (node->record.power.stage != PowerStage::Stopping) continue;
    if (removed.failure.empty()) {
      finish_power_down(state, *node);
    } else {
      terms_of(state, *node).not_before = state.now + cloud.settings->sync_interval;
      nudge(state, state.index_of(*node));
    }
  }
}

std::expected<ExpectedVm, Unexpected> expected_vm(const State& state, std::string_view name) {
  const auto index = find_node(*state.config, name);
  if (!index || state.power->terms[*index].pool == nullptr) return std::unexpected(Unexpected::NoVm);
  const Node& node = state.nodes[*index];
  if (node.record.power.stage != PowerStage::Starting) return std::unexpected(Unexpected::NotNow);
  if (!node.record.power.is_made) return std::unexpected(Unexpected::NotYet);
  const auto& terms = terms_of(state, node);
  return ExpectedVm{address_of(launch_of(state, node)->record, node), terms.position % terms.pool->set->slice_hosts};
}

bool is_vm_node(const State& state, const Node& node) { return terms_of(state, node).pool != nullptr; }

}  // namespace sluice::core
