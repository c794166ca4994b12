// Capacity is a property of a set, not of its nodes: which zones and machine types it may try, and for how many VMs.
#include <algorithm>

#include "base/time.h"
#include "config/cloud_lines.h"
#include "core/cloud_state.h"

namespace sluice::core {
namespace {

constexpr Seconds kInspectRetry = 5;

void outdate_rooms(State& state) {
  state.power->rooms_outdated = true;
  note_more_room(state);
}

std::string describe_rests(const Pool& pool) {
  std::vector<std::string> clauses;
  std::vector<std::string> empty_zones;
  std::string_view stock_out;
  Instant first_end = kForever;
  for (const auto& offer : pool.offers) {
    first_end = std::min(first_end, offer.rests_until);
    auto& list = offer.trouble == LaunchTrouble::Quota ? clauses : empty_zones;
    const auto& word = offer.trouble == LaunchTrouble::Quota ? offer.message : offer.zone;
    if (std::ranges::count(list, word) == 0) list.push_back(word);
    if (offer.trouble != LaunchTrouble::Quota) stock_out = offer.message;
  }
  if (!empty_zones.empty()) clauses.push_back(format("out of capacity in {} ({})", join(empty_zones), stock_out));
  return format("{}; next try at {}", join(clauses, "; "), format_instant(first_end));
}

// Empty if it is open.
std::string why_closed(const State& state, const Pool& pool, CloudTotals totals) {
  if (!pool.record.stopped_by.empty()) return format("stopped: cleaned up by {}", pool.record.stopped_by);
  if (!pool.stop_cause.empty())
    return format("stopped: {}{}{}", pool.stop_cause, pool.last_words.empty() ? "" : ": ", pool.last_words);
  if (pool.offers.empty()) return pool.trouble.empty() ? "being read" : format("cannot be read: {}", pool.trouble);
  if (pool.opens > state.now) return format("its reservation begins at {}", format_instant(pool.opens));
  if (is_beyond_budget(state, pool)) return "MonthlyBudget is spent";
  const auto width = pool.set->slice_hosts;
  if (room_to_power(state) < width) return "max_powered_nodes is reached";
  return exceeded_cap(state, {totals.vms + width, totals.hourly_cost + width * highest_price(pool)});
}

void set_shape(State& state, Pool& pool) {
  save_pool(state, pool);
  state.cloud->shapes_outdated = state.config_outdated = true;
}

}  // namespace

void take_facts(State& state, SetFacts facts) {
  auto& cloud = *state.cloud;
  if (facts.settings != cloud.settings) return;
  Pool& pool = cloud.pools.at(facts.set);
  outdate_rooms(state);
  if (facts.may_pass) {
    if (std::exchange(pool.trouble, facts.failure) != facts.failure)
      state.note("node set {} cannot be read: {}", facts.set, facts.failure);
    return wake_cloud(cloud, pool.inspect_time = state.now + kInspectRetry);
  }
  if (!facts.failure.empty()) return stop_pool(state, pool, std::move(facts.failure));
  if (!pool.set->is_tpu() && pool.record.estimate != facts.shape) {
    auto alone = *pool.set;
    alone.max_nodes = 0;
    ClusterConfig trial{.gres_types = state.site.gres_types, .node_templates = state.site.node_templates};
    if (const auto shaped = config::shape_nodes(trial, alone, facts.shape); !shaped)
      return stop_pool(state, pool, format("its keys do not suit its machine type: {}", describe(shaped.error())));
    pool.record.estimate = facts.shape;
    pool.record.found.reset();
    set_shape(state, pool);
  }
  pool.offers.clear();
  for (auto& offer : facts.offers) pool.offers.push_back({std::move(offer)});
  pool.opens = facts.opens;
  pool.reserved = facts.reserved;
  wake_cloud(cloud, state.now);
}

void reopen_pool(State& state, Pool& pool) {
  pool.offers.clear();
  pool.trouble.clear();
  pool.stop_cause.clear();
  pool.last_words.clear();
  pool.failed_boots = 0;
  wake_cloud(*state.cloud, pool.inspect_time = state.now);
  outdate_rooms(state);
}

void stop_pool(State& state, Pool& pool, std::string cause) {
  if (!pool.stop_cause.empty()) return;
  state.note("node set {} stopped: {}", pool.set->name, cause);
  pool.stop_cause = std::move(cause);
  outdate_rooms(state);
}

void tend_pool(State& state, Pool& pool) {
  auto& cloud = *state.cloud;
  // A future reservation has a size only once it has begun.
  if (pool.opens != 0 && pool.opens <= state.now) {
    pool.opens = 0;
    reopen_pool(state, pool);
  }
  if (pool.inspect_time <= state.now) {
    pool.inspect_time = kForever;
    call_cloud(state, InspectSet{pool.set->name});
  }
  wake_cloud(cloud, std::min(pool.inspect_time, pool.opens != 0 ? pool.opens : kForever));
  for (auto& offer : pool.offers) {
    if (offer.trouble == LaunchTrouble::None) continue;
    if (offer.rests_until > state.now) {
      wake_cloud(cloud, offer.rests_until);
    } else {
      offer.trouble = LaunchTrouble::None;
      outdate_rooms(state);
    }
  }
}

std::uint32_t room_of(const Offer& offer, std::uint32_t present) {
  if (offer.trouble == LaunchTrouble::None) return kUnlimited;
  return offer.trouble == LaunchTrouble::Quota ? offer.most - std::min(offer.most, present) : offer.most;
}

Money highest_price(const Pool& pool) { return pool.set->prices.empty() ? 0 : std::ranges::max(pool.set->prices); }

CloudTotals cloud_totals(const State& state) {
  CloudTotals totals;
  for (const auto& [name, pool] : state.cloud->pools) {
    totals.vms += pool.powered;
    totals.hourly_cost += pool.powered * highest_price(pool);
  }
  return totals;
}

std::string exceeded_cap(const State& state, CloudTotals totals) {
  const auto& settings = *state.cloud->settings;
  if (totals.vms > settings.max_vms) return format("MaxVMs={} leaves no room", settings.max_vms);
  if (settings.max_hourly_cost && totals.hourly_cost > *settings.max_hourly_cost)
    return format("MaxHourlyCost={} leaves no room", format_money(*settings.max_hourly_cost));
  return {};
}

void measure_room(State& state, Pool& pool, CloudTotals totals) {
  auto cause = why_closed(state, pool, totals);
  std::uint32_t room = 0;
  if (cause.empty()) {
    for (const auto& offer : pool.offers) room = std::max(room, room_of(offer, pool.powered));
    if (room != kUnlimited) cause = describe_rests(pool);
    const auto unreserved = pool.reserved - std::min(pool.reserved, pool.powered);
    if (pool.reserved < pool.nodes.size() && unreserved < room) {
      room = unreserved;
      cause = format("its reservation holds {} VMs", pool.reserved);
    }
  }
  pool.reserve.room = room - room % pool.set->slice_hosts;
  pool.reserve.cause = cause.empty() ? "" : format("node set {}: {}", pool.set->name, cause);
}

void trust_first_vm(State& state, Pool& pool, const Node& node) {
  auto& record = pool.record;
  if (record.found || !record.estimate) return;
  if (state.trust_configured_hardware || state.config->node.trust_configured_hardware) return;
  const auto& hardware = node.record.hardware;
  auto found = *record.estimate;
  found.memory = std::min(found.memory, hardware.memory);
  // One of several machine types may be larger than the set's smallest.
  if (hardware.sockets * hardware.cores_per_socket * hardware.threads_per_core <= found.threads()) {
    found.sockets = hardware.sockets;
    found.cores_per_socket = hardware.cores_per_socket;
    found.threads_per_core = hardware.threads_per_core;
  }
  record.found = found;
  if (found == *record.estimate || !config::shape_nodes(state.site, *pool.set, found)) return save_pool(state, pool);
  state.note("node set {} takes the shape that {} reports", pool.set->name, node.record.name);
  set_shape(state, pool);
  if (found.threads() == record.estimate->threads() && found.memory == record.estimate->memory) return;
  // They were fitted to what the VMs do not have.
  for (const auto index : pool.nodes) take_back_jobs(state, state.nodes[index], false);
}

bool awaits_shape(const State& state, const PartitionConfig& partition) {
  const auto found = state.cloud->pools_of_partition.find(partition.name);
  const auto is_unread = [&](const Pool* pool) {
    return !pool->set->is_tpu() && (!pool->record.estimate || state.cloud->shapes_outdated);
  };
  return found != state.cloud->pools_of_partition.end() && std::ranges::any_of(found->second, is_unread);
}

}  // namespace sluice::core
