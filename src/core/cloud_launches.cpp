// Nodes that are to come up are gathered into launches. After a failure they are gathered anew, for the next offer.
#include <algorithm>

#include "base/hostlist.h"
#include "core/cloud_state.h"

namespace sluice::core {
namespace {

constexpr std::uint32_t kMaxBulk = 5000;
// Of VMs that need not come together. None of them joins before the last is made.
constexpr std::uint32_t kMaxLoose = 500;
constexpr std::uint32_t kMaxGroup = 1000;
// More would all fail before the first had told of a quota.
constexpr std::uint32_t kMaxInFlight = 256;
// Flex-start gives no less.
constexpr Seconds kShortestRun = 600;

std::uint32_t placement_limit(const CloudNodeSet& set) {
  constexpr std::uint32_t kByDistance[] = {1500, 22, 150, 1500};
  return set.placement_limit != 0 ? set.placement_limit : kByDistance[set.max_distance];
}

std::uint32_t most_names(const CloudNodeSet& set, const VmLaunch& launch) {
  if (set.is_queued()) return kMaxGroup;
  if (!launch.whole) return kMaxLoose;
  return set.placement ? placement_limit(set) : kMaxBulk;
}

// Above all that this cluster has used, even if its store was lost.
std::uint64_t next_id(State& state) {
  const auto by_clock = static_cast<std::uint64_t>(state.now) << 24 | (state.counters.epoch % 16) << 20;
  return state.cloud->last_launch = std::max(state.cloud->last_launch + 1, by_clock);
}

std::string zone_of_others(State& state, const JobRecord& job) {
  for (const auto& share : job.allocation.shares) {
    const Node* node = state.find_node(share.node);
    if (node != nullptr && node->record.power.is_made) return launch_of(state, *node)->record.zone;
  }
  return {};
}

LiveLaunch& begin_launch(State& state, Pool& pool, const JobRecord* job, bool whole, Seconds boot_time) {
  const auto& set = *pool.set;
  const auto id = next_id(state);
  auto& launch = state.cloud->launches[id];
  launch.record = {.id = id, .project = state.cloud->settings->project, .set = set.name, .whole = whole};
  launch.record.is_slice = set.is_tpu();
  launch.record.run_time = set.is_queued() ? set.run_duration : 0;
  if (job != nullptr) launch.near = zone_of_others(state, *job);
  if (job != nullptr && set.exclusive) {
    launch.record.job = job->id;
    launch.record.run_time = std::min(launch.record.run_time, std::max(job->time_limit + boot_time, kShortestRun));
  }
  pool.unissued.push_back(id);
  return launch;
}

void nudge_all(State& state, std::span<const std::string> names) {
  for (const auto& name : names) {
    if (const auto index = find_node(*state.config, name)) nudge(state, *index);
  }
}

const Offer* choose_offer(const Pool& pool, const LiveLaunch& launch) {
  const std::size_t needed = launch.record.whole ? launch.record.names.size() : 1;
  const Offer* chosen = nullptr;
  for (const auto& offer : pool.offers) {
    if (room_of(offer, pool.vms) < needed) continue;
    if (offer.zone == launch.near) return &offer;
    if (chosen == nullptr) chosen = &offer;
  }
  return chosen;
}

void issue(State& state, Pool& pool, LiveLaunch& launch, bool is_stopped) {
  auto& record = launch.record;
  const auto id = record.id;
  std::erase_if(record.names, [&](const std::string& name) {
    const Node* node = state.find_node(name);
    return node == nullptr || node->record.power.launch != id;
  });
  // A node may have left the launch, and been gathered into it again.
  std::ranges::sort(record.names, host_name_less);
  record.names.erase(std::ranges::unique(record.names).begin(), record.names.end());
  const Offer* offer = is_stopped ? nullptr : choose_offer(pool, launch);
  if (offer == nullptr) {
    record.resolved = launch.given_up = true;
    return nudge_all(state, record.names);
  }
  for (const auto room = room_of(*offer, pool.vms); record.names.size() > room; record.names.pop_back()) {
    Node& node = *state.find_node(record.names.back());
    leave_launch(state, node);
    nudge(state, state.index_of(node));
  }
  record.zone = offer->zone;
  record.machine_type = offer->machine_type;
  record.price = offer->price;
  if (pool.set->placement && offer->can_place && record.whole && record.names.size() > 1)
    record.companion = Companion::PlacementPolicy;
  if (pool.set->is_queued()) record.companion = Companion::InstanceGroup;
  launch.issued = true;
  pool.vms += launch.held = record.names.size();
  ++pool.in_flight;
  state.note("making {} in {} as {}", fold_hostlist(record.names), record.zone, record.machine_type);
  save_launch(state, record);
  call_cloud(state, StartVms{record});
}

void rest_offers(State& state, Pool& pool, const VmLaunch& launch, const LaunchOutcome& outcome) {
  const bool is_quota = outcome.trouble == LaunchTrouble::Quota;
  const auto short_of_it = static_cast<std::uint32_t>(launch.whole ? launch.names.size() - 1 : 0);
  const std::uint32_t most = short_of_it + (is_quota ? pool.vms : 0);
  for (auto& offer : pool.offers) {
    const bool is_there = is_quota ? region_of(offer.zone) == region_of(launch.zone) : offer.zone == launch.zone;
    if (!is_there || offer.machine_type != launch.machine_type) continue;
    offer.most = std::exchange(offer.trouble, outcome.trouble) == outcome.trouble ? std::min(offer.most, most) : most;
    offer.message = outcome.message;
    wake_cloud(*state.cloud, offer.rests_until = state.now + state.cloud->settings->rest_time);
  }
  state.power->rooms_outdated = true;
}

}  // namespace

LiveLaunch* launch_of(const State& state, const Node& node) {
  const auto found = state.cloud->launches.find(node.record.power.launch);
  return found == state.cloud->launches.end() ? nullptr : &found->second;
}

const MadeVm* find_made(const VmLaunch& launch, std::string_view name) {
  const auto found = std::ranges::lower_bound(launch.made, name, std::less<>{}, &MadeVm::name);
  return found != launch.made.end() && found->name == name ? &*found : nullptr;
}

void gather(State& state, Node& node) {
  const auto& terms = terms_of(state, node);
  Pool& pool = *terms.pool;
  const auto& set = *pool.set;
  const JobPtr job = node.jobs.empty() ? nullptr : state.jobs.at(*node.jobs.begin()).record;
  const bool is_for_job = job && (job->allocation.shares.size() > 1 || set.exclusive || set.is_queued());
  const bool is_placed = !job && set.placement && is_static(terms);
  const std::uint64_t shared = set.is_tpu() ? terms.position / set.slice_hosts
                               : is_for_job ? static_cast<std::uint64_t>(job->key) + 1
                                            : static_cast<std::uint64_t>(is_placed);
  const auto open = state.cloud->launches.find(pool.gathering[shared]);
  const bool has_room =
      open != state.cloud->launches.end() && open->second.record.names.size() < most_names(set, open->second.record);
  const bool whole = is_for_job || is_placed || set.is_tpu() || set.is_queued();
  auto& launch = has_room ? open->second
                          : begin_launch(state, pool, is_for_job ? job.get() : nullptr, whole, terms.resume_timeout);
  pool.gathering[shared] = node.record.power.launch = launch.record.id;
  launch.record.names.push_back(node.record.name);
  ++launch.members;
  state.batch.nodes.push_back(node.record);
  // A full one need not wait until the rest of a large array has its nodes.
  if (!whole && launch.record.names.size() == kMaxLoose && pool.unissued.size() == 1) issue_launches(state, pool);
}

void issue_launches(State& state, Pool& pool) {
  if (pool.unissued.empty()) return;
  pool.gathering.clear();
  const bool is_stopped = !pool.stop_cause.empty() || !pool.record.stopped_by.empty() || pool.opens > state.now;
  if (pool.offers.empty() && !is_stopped) return;
  while (!pool.unissued.empty() && (pool.in_flight < kMaxInFlight || pool.set->is_queued())) {
    const auto launch = state.cloud->launches.find(pool.unissued.front());
    pool.unissued.pop_front();
    if (launch != state.cloud->launches.end()) issue(state, pool, launch->second, is_stopped);
  }
}

void take_outcome(State& state, LaunchOutcome outcome) {
  auto& cloud = *state.cloud;
  const auto found = cloud.launches.find(outcome.launch);
  if (found == cloud.launches.end() || found->second.record.resolved) return;
  auto& launch = found->second;
  auto& record = launch.record;
  record.resolved = true;
  record.made = std::move(outcome.made);
  std::ranges::sort(record.made, {}, &MadeVm::name);
  launch.foreign = std::move(outcome.foreign);
  const auto asked = std::exchange(launch.held, record.made.size());
  if (launch.held < asked) survey_soon(state);
  if (outcome.trouble != LaunchTrouble::None) {
    state.note("{} of {} were made in {}: {}", launch.held, fold_hostlist(record.names), record.zone, outcome.message);
  }
  if (const auto entry = cloud.pools.find(record.set); entry != cloud.pools.end()) {
    Pool& pool = entry->second;
    --pool.in_flight;
    pool.vms = pool.vms - asked + launch.held;
    change_rate(state, record.set, static_cast<std::int64_t>(launch.held * record.price));
    if (outcome.trouble == LaunchTrouble::Refused) {
      stop_pool(state, pool, outcome.message);
    } else if (outcome.trouble != LaunchTrouble::None) {
      rest_offers(state, pool, record, outcome);
    }
    // Only such VMs tell their physical hosts.
    if (record.companion != Companion::None || !pool.set->reservation.empty()) survey_soon(state);
  }
  save_launch(state, record);
  nudge_all(state, record.names);
  retire(state, outcome.launch);
}

void leave_launch(State& state, Node& node) {
  LiveLaunch* launch = launch_of(state, node);
  node.record.power.launch = 0;
  if (launch == nullptr) return;
  if (find_made(launch->record, node.record.name) != nullptr) {
    --launch->held;
    --terms_of(state, node).pool->vms;
    change_rate(state, launch->record.set, -static_cast<std::int64_t>(launch->record.price));
  }
  --launch->members;
  retire(state, launch->record.id);
}

void retire(State& state, std::uint64_t id) {
  const auto& launch = state.cloud->launches.at(id);
  if (launch.members != 0 || (launch.issued && !launch.record.resolved)) return;
  if (launch.issued) erase_launch(state, launch.record);
  if (launch.record.companion != Companion::None) call_cloud(state, RemoveCompanion{companion_of(launch.record)});
  state.cloud->launches.erase(id);
}

}  // namespace sluice::core
