#include "core/reserved_nodes.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/hostlist.h"
#include "core/reserved_devices.h"
#include "model/constraint.h"

namespace sluice::core {
namespace {

using enum ReservationFlag;
using Nodes = std::vector<NodeIndex>;

std::uint32_t threads_of(const NodeConfig& node) { return std::max(node.threads_per_core, 1U); }
IndexSet all_cores(const NodeConfig& node) { return IndexSet::range(0, cores_of(node) - 1); }

IndexSet cores_with(const IndexSet& cpu_ids, const NodeConfig& node) {
  IndexSet cores;
  cpu_ids.for_each([&](std::uint32_t cpu) {
    const auto core = cpu / threads_of(node);
    if (core < cores_of(node) && (cores.empty() || cores.back() != core)) cores.push_back(core);
  });
  return cores;
}

bool may_overlap(const Reservation& reservation) { return reservation.has(Maintenance) || reservation.has(Overlap); }

bool takes_whole_nodes(const Reservation& reservation) {
  return reservation.core_counts.empty() && reservation.cores_per_node == 0 && !wants_devices(reservation);
}

bool holds_device(const Reservation& reservation, const std::string& node, const Gres& device) {
  const auto found = std::ranges::lower_bound(reservation.devices, node, host_name_less, &ReservedDevices::node);
  return found != reservation.devices.end() && found->node == node &&
         std::ranges::any_of(found->gres, [&](const Gres& held) { return held.is_same_as(device); });
}

bool can_be_reserved(const Node& node) {
  return !node.record.down && !node.record.drain && !node.record.fail && !node.record.future;
}

// What other reservations and running jobs leave of each node, in a reservation's time.
class Vacancies {
 public:
  Vacancies(State& state, const Reservation& reservation, const Reservation* before)
      : state_(state), reservation_(reservation), before_(before) {
    if (before != nullptr) held_before_ = nodes_of(*state.config, *before);
    if (reservation.has(Floating)) return;
    for (const auto& [name, other] : state.reservations.all) {
      if (name != reservation.name && !other.record.has(Floating) && overlap_in_time(reservation, other.record)) {
        rivals_.push_back(&other);
      }
    }
  }

  // With `apart`, it keeps clear even of the reservations that it may overlap.
  IndexSet unreserved(NodeIndex node, bool apart) const {
    const auto& defined = state_.config->nodes[node];
    auto cores = all_cores(defined);
    for (const auto* rival : rivals_) {
      if (!apart && (may_overlap(reservation_) || may_overlap(rival->record))) continue;
      if (std::ranges::binary_search(rival->nodes, node))
        cores = cores.difference(reserved_cores(rival->record, defined));
    }
    return cores;
  }

  IndexSet vacant(NodeIndex node, bool apart) const {
    auto cores = unreserved(node, apart);
    const auto& defined = state_.config->nodes[node];
    for (const auto* share : shares_in_the_way(node)) {
      auto busy = cores_with(share->cpu_ids, defined);
      cores = cores.difference(is_kept(node) ? busy.difference(reserved_cores(*before_, defined)) : busy);
    }
    return cores;
  }

  bool is_vacant(NodeIndex node, const Gres& device) const {
    const auto& name = state_.config->nodes[node].name;
    const auto reserves_it = [&](const Reserved* rival) {
      return !may_overlap(rival->record) && holds_device(rival->record, name, device);
    };
    if (!may_overlap(reservation_) && std::ranges::any_of(rivals_, reserves_it)) return false;
    if (is_kept(node) && holds_device(*before_, name, device)) return true;
    return std::ranges::none_of(shares_in_the_way(node), [&](const NodeShare* share) {
      return std::ranges::any_of(share->gres, [&](const Gres& held) { return is_part_of(held, device); });
    });
  }

 private:
  Instant begin() const { return std::max(present_period(reservation_, state_.now).begin, state_.now); }

  // A job that was in the way before this change is no reason to refuse it.
  bool is_kept(NodeIndex node) const {
    return std::ranges::binary_search(held_before_, node) && begin() >= present_period(*before_, state_.now).begin;
  }

  std::vector<const NodeShare*> shares_in_the_way(NodeIndex node) const {
    std::vector<const NodeShare*> shares;
    if (reservation_.has(IgnoreJobs)) return shares;
    for (const auto key : state_.nodes[node].jobs) {
      const auto& job = *state_.jobs.at(key);
      if (!is_active(job.state) || (job.state == JobState::Running && job.end_time <= begin())) continue;
      if (job.allocation.reservation == reservation_.name) continue;
      shares.push_back(&*std::ranges::find(job.allocation.shares, state_.config->nodes[node].name, &NodeShare::node));
    }
    return shares;
  }

  State& state_;
  const Reservation& reservation_;
  const Reservation* before_;
  Nodes held_before_;
  std::vector<const Reserved*> rivals_;
};

// Nodes, each with its cores.
using Picks = std::map<NodeIndex, IndexSet>;

// The first `count` of a node's vacant cores, or with 0, all of the node.
std::optional<IndexSet> take_cores(const IndexSet& vacant, std::uint32_t count, const NodeConfig& node) {
  if (count == 0) count = cores_of(node);
  if (vacant.size() < count) return std::nullopt;
  IndexSet taken;
  vacant.for_each([&](std::uint32_t core) {
    if (count == 0) return;
    --count;
    taken.push_back(core);
  });
  return taken;
}

// For the node at `place` among `nodes`; 0 is all of them.
std::uint32_t cores_wanted(const Reservation& reservation, std::size_t place, std::size_t nodes) {
  const auto& counts = reservation.core_counts;
  if (counts.empty()) return takes_whole_nodes(reservation) ? 0 : std::max(reservation.cores_per_node, 1U);
  if (counts.size() > 1) return counts[place];
  return counts[0] / nodes + (place < counts[0] % nodes ? 1 : 0);
}

void record_picks(const ClusterConfig& config, const Picks& picks, Reservation& reservation) {
  Nodes nodes;
  reservation.cores.clear();
  for (const auto& [node, cores] : picks) {
    nodes.push_back(node);
    if (takes_whole_nodes(reservation)) continue;
    const auto& defined = config.nodes[node];
    auto& cpu_ids = reservation.cores.emplace_back(defined.name).cpu_ids;
    cores.for_each([&](std::uint32_t core) {
      for (std::uint32_t thread = 0; thread < threads_of(defined); ++thread) {
        cpu_ids.push_back(core * threads_of(defined) + thread);
      }
    });
  }
  reservation.nodes = fold_nodes(config, nodes);
}

// The nodes of its partition that are in service: idle ones first, then light ones.
Nodes candidates(const State& state, const Reservation& reservation) {
  const auto* partition = find_partition(*state.config, reservation.partition);
  auto nodes = partition != nullptr ? partition->nodes : Nodes{};
  std::erase_if(nodes, [&](NodeIndex node) { return !can_be_reserved(state.nodes[node]); });
  std::ranges::stable_sort(nodes, {}, [&](NodeIndex node) {
    return std::pair(!state.nodes[node].jobs.empty(), state.config->nodes[node].weight);
  });
  return nodes;
}

Result<Picks> take_named(const ClusterConfig& config, const Reservation& reservation, const Vacancies& vacancies,
                         const Nodes& nodes) {
  Picks picks;
  for (const auto node : nodes) {
    const auto& defined = config.nodes[node];
    const auto count = cores_wanted(reservation, picks.size(), nodes.size());
    if (count > cores_of(defined))
      return fail(ErrorCode::InvalidCpuCount, format("{} has too few cores", defined.name));
    if (!take_cores(vacancies.unreserved(node, false), count, defined)) return fail(ErrorCode::ReservationOverlap);
    auto cores = take_cores(vacancies.vacant(node, false), count, defined);
    if (!cores) return fail(ErrorCode::NodesBusy);
    picks[node] = std::move(*cores);
  }
  return picks;
}

// Picks by count, from nodes in their order of preference.
class Picker {
 public:
  Picker(const ClusterConfig& config, const Reservation& reservation, const Vacancies& vacancies, const Nodes& order)
      : config_(config), reservation_(reservation), vacancies_(vacancies), order_(order) {}

  std::optional<Picks> pick(const Constraint& constraint, const FeatureTest& kind, bool apart) {
    picks_.clear();
    const auto suits = [&](NodeIndex node, const FeatureTest& test) {
      const auto& features = config_.nodes[node].features;
      return !picks_.contains(node) && constraint.every_node.holds(features) && kind.holds(features) &&
             test.holds(features);
    };
    if (reservation_.node_count == 0) return gather_cores(suits, apart);
    const auto take = [&](const FeatureTest& test, std::size_t count) {
      const auto goal = picks_.size() + count;
      for (auto node = order_.begin(); node != order_.end() && picks_.size() < goal; ++node) {
        if (!suits(*node, test)) continue;
        const auto wanted = cores_wanted(reservation_, picks_.size(), reservation_.node_count);
        if (auto cores = take_cores(vacancies_.vacant(*node, apart), wanted, config_.nodes[*node]))
          picks_[*node] = *cores;
      }
      return picks_.size() == goal;
    };
    const bool met =
        std::ranges::all_of(constraint.quotas, [&](const auto& quota) { return take(quota.test, quota.nodes); });
    return met && take({}, reservation_.node_count - picks_.size()) ? std::optional(picks_) : std::nullopt;
  }

 private:
  // So many cores, on however many nodes.
  std::optional<Picks> gather_cores(const auto& suits, bool apart) {
    auto missing = reservation_.core_counts.front();
    for (const auto node : order_) {
      const auto vacant = suits(node, {}) ? vacancies_.vacant(node, apart) : IndexSet{};
      const auto count = std::min(missing, vacant.size());
      if (count > 0) picks_[node] = take_cores(vacant, count, config_.nodes[node]).value_or(vacant);
      if ((missing -= count) == 0) return picks_;
    }
    return std::nullopt;
  }

  const ClusterConfig& config_;
  const Reservation& reservation_;
  const Vacancies& vacancies_;
  const Nodes& order_;
  Picks picks_;
};

Result<> check_core_counts(const ClusterConfig& config, const Reservation& reservation, std::size_t nodes) {
  const auto& counts = reservation.core_counts;
  if (takes_whole_nodes(reservation)) return {};
  if (config.scheduling.consumable == Consumable::Node)
    return fail(ErrorCode::NotSupported, "reserving a part of a node needs select/cons_tres");
  if (counts.empty() || (counts.size() > 1 ? counts.size() == nodes : counts[0] >= nodes)) return {};
  return fail(ErrorCode::InvalidCpuCount, "CoreCnt must give each node at least one core");
}

Result<Picks> take_counted(const State& state, Reservation reservation, const Vacancies& vacancies, Nodes order,
                           const Constraint& constraint, const DeviceChoice& devices) {
  const auto others = candidates(state, reservation);
  order.insert(order.end(), others.begin(), others.end());
  if (wants_devices(reservation)) {
    std::erase_if(order, [&](NodeIndex node) {
      return !constraint.every_node.holds(state.config->nodes[node].features) || vacancies.vacant(node, false).empty();
    });
    devices.arrange(order);
    if (reservation.node_count == 0) reservation.node_count = devices.nodes_needed(order);
    SLUICE_TRY(check_core_counts(*state.config, reservation, reservation.node_count));
  }
  Picker picker(*state.config, reservation, vacancies, order);
  const FeatureTest anything;
  for (const bool apart : {true, false}) {
    for (const auto& kind : constraint.one_of.empty() ? std::span(&anything, 1) : std::span(constraint.one_of)) {
      if (auto picks = picker.pick(constraint, kind, apart)) return std::move(*picks);
    }
  }
  return fail(ErrorCode::NodesBusy);
}

Result<Constraint> read_features(const ClusterConfig& config, const Reservation& reservation) {
  auto constraint = parse_constraint(reservation.features);
  if (!constraint) return constraint;
  for (const auto& name : constraint->names) {
    const auto has_it = [&](const NodeConfig& node) { return std::ranges::count(node.features, name) > 0; };
    if (std::ranges::none_of(config.nodes, has_it)) return fail(ErrorCode::InvalidFeature);
  }
  return constraint;
}

// Whether the nodes answer each part of the reservation's features alike.
bool are_alike(const Constraint& constraint, const NodeConfig& a, const NodeConfig& b) {
  const auto agree = [&](const FeatureTest& test) { return test.holds(a.features) == test.holds(b.features); };
  return constraint.every_node.holds(b.features) && std::ranges::all_of(constraint.one_of, agree) &&
         std::ranges::all_of(constraint.quotas, agree, &FeatureQuota::test);
}

}  // namespace

std::uint32_t cores_of(const NodeConfig& node) { return std::max(node.sockets * node.cores_per_socket, 1U); }

IndexSet reserved_cores(const Reservation& reservation, const NodeConfig& node) {
  if (reservation.cores.empty()) return all_cores(node);
  const auto found = std::ranges::lower_bound(reservation.cores, node.name, host_name_less, &ReservedCores::node);
  return found != reservation.cores.end() && found->node == node.name ? cores_with(found->cpu_ids, node) : IndexSet{};
}

Result<> choose_nodes(State& state, Reservation& reservation, const Nodes& given, const Reservation* before) {
  const auto& config = *state.config;
  const auto constraint = read_features(config, reservation);
  if (!constraint) return fail(constraint.error());
  std::uint64_t counted = 0;
  for (const auto& quota : constraint->quotas) counted += quota.nodes;
  if (reservation.node_count == 0 && given.empty()) {
    if (reservation.core_counts.size() > 1) counted = std::max<std::uint64_t>(counted, reservation.core_counts.size());
    reservation.node_count = std::min<std::uint64_t>(counted, kUnlimited);
  }
  const bool by_count =
      reservation.node_count > 0 || (given.empty() && (!reservation.core_counts.empty() || wants_devices(reservation)));
  if (reservation.node_count > config.nodes.size() || counted > reservation.node_count) {
    return fail(ErrorCode::InvalidNodeCount);
  }
  // Cores that are gathered from any nodes stay where they were, if they can.
  const bool gathered = by_count && reservation.node_count == 0;
  auto nodes =
      gathered && before != nullptr && before->partition == reservation.partition ? nodes_of(config, *before) : given;
  std::erase_if(nodes, [&](NodeIndex node) { return !constraint->every_node.holds(config.nodes[node].features); });
  if (!by_count && nodes.empty() && !given.empty()) return fail(ErrorCode::NodeConfigUnavailable);
  SLUICE_TRY(check_core_counts(config, reservation, by_count ? reservation.node_count : nodes.size()));
  const Vacancies vacancies(state, reservation, before);
  const auto devices = DeviceChoice::make(config, reservation, std::bind_front(&Vacancies::is_vacant, &vacancies));
  if (!devices) return fail(devices.error());
  const auto picks = by_count ? take_counted(state, reservation, vacancies, nodes, *constraint, *devices)
                              : take_named(config, reservation, vacancies, nodes);
  if (!picks) return fail(picks.error());
  record_picks(config, *picks, reservation);
  auto taken = devices->take(wants_devices(reservation) ? nodes_of(config, reservation) : Nodes{});
  if (!taken) return fail(taken.error());
  reservation.devices = std::move(*taken);
  return {};
}

void follow_configuration(const ClusterConfig& config, Reservation& reservation) {
  if (!reservation.cores.empty() || !reservation.features.empty()) return;
  if (const auto* partition = find_partition(config, reservation.partition)) {
    if (reservation.has(PartitionNodes)) reservation.nodes = partition->node_list;
  } else if (reservation.has(AllNodes)) {
    Nodes all(config.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    reservation.nodes = fold_nodes(config, all);
  }
}

Replacement replace_nodes(State& state, Reserved& reserved) {
  auto& record = reserved.record;
  const bool chosen = (record.node_count > 0 || !record.core_counts.empty()) && !wants_devices(record);
  if (!chosen || record.has(NamedNodes) || record.has(StaticNodes) || record.has(Maintenance)) return {};
  const bool wants_idle = record.has(Replace) && is_in_force(record, state.now);
  const auto is_due = [&](NodeIndex node) {
    return !can_be_reserved(state.nodes[node]) || (wants_idle && !state.nodes[node].jobs.empty());
  };
  if (std::ranges::none_of(reserved.nodes, is_due)) return {};

  const auto& nodes = state.config->nodes;
  const auto constraint = parse_constraint(record.features).value_or(Constraint{});
  const Vacancies vacancies(state, record, nullptr);
  std::vector<std::pair<NodeIndex, IndexSet>> spares;
  for (const auto node : candidates(state, record)) {
    if (is_due(node) || std::ranges::binary_search(reserved.nodes, node)) continue;
    if (auto vacant = vacancies.vacant(node, true); !vacant.empty()) spares.emplace_back(node, std::move(vacant));
  }
  std::ranges::reverse(spares);
  Replacement replacement;
  Picks picks;
  for (const auto node : reserved.nodes) {
    const auto cores = reserved_cores(record, nodes[node]);
    const auto count = record.cores.empty() ? 0 : cores.size();
    const auto spare =
        !is_due(node) ? spares.rend() : std::find_if(spares.rbegin(), spares.rend(), [&](const auto& other) {
          return are_alike(constraint, nodes[node], nodes[other.first]) &&
                 take_cores(other.second, count, nodes[other.first]);
        });
    if (spare == spares.rend()) {
      picks[node] = cores;
      replacement.wanting = replacement.wanting || is_due(node);
      continue;
    }
    picks[spare->first] = take_cores(spare->second, count, nodes[spare->first]).value_or(spare->second);
    state.note("reservation {} takes node {} for {}", record.name, nodes[spare->first].name, nodes[node].name);
    spares.erase(std::next(spare).base());
    replacement.swapped = true;
  }
  if (replacement.swapped) record_picks(*state.config, picks, record);
  return replacement;
}

}  // namespace sluice::core
