#include "core/events.h"

#include <algorithm>
#include <numeric>

#include "core/activity.h"
#include "core/job_hooks.h"
#include "core/reservations.h"
#include "core/triggers.h"
#include "model/job_tres.h"

namespace sluice::core {
namespace {

using OpenEvent = decltype(State::open_events)::iterator;

OpenEvent close(State& state, OpenEvent open) {
  auto& event = open->second;
  event.end = std::max(event.start, event.planned_end == 0 ? state.now : std::min(state.now, event.planned_end));
  state.batch.events.push_back(std::move(event));
  return state.open_events.erase(open);
}

// `event` has all but its id and end. Its start counts only if none of that name is open.
void keep_open(State& state, Event event) {
  event.end = kForever;
  if (const auto open = state.open_events.find({event.kind, event.name}); open != state.open_events.end()) {
    const Event& known = open->second;
    const Instant start = std::exchange(event.start, known.start);
    event.id = known.id;
    if (event == known) return;
    auto prolonged = known;
    prolonged.planned_end = event.planned_end;
    const bool is_over = known.planned_end != 0 && known.planned_end <= state.now;
    // As nodes first report their memory, the cluster's size changes many times in a second.
    const bool amends = event.kind == EventKind::Node ? false : known.start == state.now || event == prolonged;
    if (is_over || !amends) {
      event.start = is_over ? std::max(start, known.planned_end) : state.now;
      event.id = 0;
      close(state, open);
    }
  }
  if (event.id == 0) {
    event.id = ++state.counters.last_event;
    state.batch.counters = state.counters;
  }
  state.batch.events.push_back(event);
  auto key = std::pair(event.kind, event.name);
  state.open_events.insert_or_assign(std::move(key), std::move(event));
}

void close_unless(State& state, EventKind kind, const auto& goes_on) {
  auto& events = state.open_events;
  for (auto it = events.lower_bound({kind, ""}); it != events.end() && it->first.first == kind;) {
    it = goes_on(it->first.second) ? std::next(it) : close(state, it);
  }
}

constexpr std::string_view kPoweredDown = "POWERED_DOWN";

std::string_view outage_of(const Node& node, const NodeConfig& defined) {
  const auto& record = node.record;
  if (record.future) return "FUTURE";
  if (record.down) return record.went_silent ? "DOWN*" : "DOWN";
  if (record.power.stage == PowerStage::Off && defined.state == InitialNodeState::Cloud) return kPoweredDown;
  if (!node.jobs.empty()) return {};
  if (record.reboot == RebootStage::Issued) return "REBOOT^";
  if (record.fail) return "FAIL";
  return record.drain ? "DRAIN" : "";
}

void add_licenses(const ClusterConfig& config, TresList& tres, std::string_view name, std::uint64_t count) {
  add_to(tres, only_tracked(config, {{{TresType::License, std::string(name)}, count}}));
}

// Who shares the time that a reservation stands idle. Names that are shut out ("-bob") match nobody.
std::vector<Beneficiary> beneficiaries_of(const accounting::Directory& directory, const Reservation& reservation) {
  std::vector<Beneficiary> found;
  const auto add = [&](const Association* one) {
    if (one != nullptr && one->cluster == kOwnCluster) found.push_back({one->id, one->account, one->user});
  };
  const auto& accounts = reservation.accounts;
  std::set<std::string> users(reservation.users.begin(), reservation.users.end());
  for (const auto& member : reservation.members) users.insert(member.user);
  for (const auto& user : users) {
    for (const auto id : directory.associations_of(to_lower(user))) {
      const auto* one = directory.association(id);
      const auto is_its = [&](const auto& account) { return iequals(account, one->account); };
      if (accounts.empty() || std::ranges::any_of(accounts, is_its)) add(one);
    }
  }
  if (!users.empty()) return found;
  for (const auto& account : accounts) add(directory.find_association(account));
  return found;
}

}  // namespace

void note_node_state(State& state, const Node& node) {
  const auto& record = node.record;
  touch_node(state, state.index_of(node));
  watch_node(state, node);
  const auto outage = outage_of(node, state.config->nodes[state.index_of(node)]);
  if (outage.empty()) {
    const auto open = state.open_events.find({EventKind::Node, record.name});
    if (open != state.open_events.end()) close(state, open);
    return;
  }
  auto tres = node_tres(*state.config, state.index_of(node));
  std::erase_if(tres, [](const TresCount& one) { return one.tres.type == TresType::Node; });
  keep_open(state, {.kind = EventKind::Node,
                    .name = record.name,
                    .start = state.now,
                    .tres = std::move(tres),
                    .state = std::string(outage),
                    .reason = record.reason,
                    .user = record.reason_user,
                    .uid = record.reason_uid,
                    .planned_down = record.future || outage == kPoweredDown});
}

void note_instance(State& state, const Node& node) {
  const auto& power = node.record.power;
  if (!power.instance_id.empty() || !power.instance_type.empty()) {
    return keep_open(state, {.kind = EventKind::Instance,
                             .name = node.record.name,
                             .start = state.now,
                             .reason = node.record.extra,
                             .instance_id = power.instance_id,
                             .instance_type = power.instance_type});
  }
  const auto open = state.open_events.find({EventKind::Instance, node.record.name});
  if (open != state.open_events.end()) close(state, open);
}

void note_cluster_size(State& state) {
  const auto& config = *state.config;
  for (const auto kind : {EventKind::Node, EventKind::Instance})
    close_unless(state, kind, [&](const std::string& name) { return find_node(config, name).has_value(); });
  std::vector<NodeIndex> all(config.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  Event event{.start = state.now, .nodes = fold_nodes(config, all), .reason = "Cluster Registered TRES"};
  for (const auto& tres : standard_tres()) count_of(event.tres, tres);
  for (const auto& tres : config.accounting.tracked) count_of(event.tres, tres);
  for (const auto node : all) add_to(event.tres, node_tres(config, node));
  for (const auto& license : config.licenses) {
    for (const auto& layer : license.layers) add_licenses(config, event.tres, license.name, layer.count);
  }
  keep_open(state, std::move(event));
}

void note_reservations(State& state) {
  close_unless(state, EventKind::Reservation, [&](const std::string& name) {
    const auto* reserved = state.reservations.find(name);
    return reserved != nullptr && is_in_force(reserved->record, state.now);
  });
  for (const auto& view : list_reservations(state)) {
    if (!view.active) continue;
    const auto& record = state.reservations.find(view.reservation.name)->record;
    const bool ignores_jobs = record.has(ReservationFlag::IgnoreJobs);
    Event event{.kind = EventKind::Reservation,
                .name = record.name,
                .start = record.period.begin,
                .tres = standard_list(view.cpus, 0, 0),
                .nodes = record.nodes,
                .state = flag_names(record),
                .planned_down = record.has(ReservationFlag::Maintenance) && !ignores_jobs,
                .ignores_jobs = ignores_jobs,
                .planned_end = record.period.end,
                .beneficiaries = beneficiaries_of(state.directory, record)};
    for (const auto& license : record.licenses) add_licenses(*state.config, event.tres, license.name, license.count);
    const auto open = state.open_events.find({EventKind::Reservation, record.name});
    if (open == state.open_events.end() || open->second.planned_end <= record.period.begin)
      on_reservation_began(state, record.name);
    keep_open(state, std::move(event));
  }
}

}  // namespace sluice::core
