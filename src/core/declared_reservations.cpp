// The reservations of a version.
#include <algorithm>

#include "base/time.h"
#include "core/reservation_edit.h"
#include "core/reservations.h"
#include "core/transition.h"
#include "versions/differences.h"

namespace sluice::core {
namespace {

using enum ReservationFlag;
using Verb = PlannedChange::Verb;

bool moves_on(const Reservation& record) { return recurrences(record) > 0 || record.has(Floating); }

// What only an edit changes.
std::vector<Setting> traits_of(const Reservation& record) {
  const auto number = [](auto value) { return value == 0 ? "" : std::to_string(value); };
  const auto start = format_instant(record.period.begin);
  const bool has_own_days = recurrences(record) > 0 && !record.has(Hourly);
  std::vector<std::string> cores;
  std::ranges::transform(record.core_counts, std::back_inserter(cores), number);
  return {{"StartTime", !moves_on(record) ? start
                        : has_own_days    ? start.substr(start.find('T') + 1)
                                          : ""},
          {"Duration", format_duration_padded(record.period.end - record.period.begin)},
          {"Nodes", record.has(AllNodes)     ? "ALL"
                    : record.has(NamedNodes) ? record.nodes
                                             : ""},
          {"NodeCnt", number(record.node_count)},
          {"CoreCnt", join(cores)},
          {"CoresPerNode", number(record.cores_per_node)},
          {"TRES", record.gres_in_all},
          {"TRESPerNode", record.gres_per_node},
          {"Features", record.features},
          {"PartitionName", record.partition},
          {"Licenses", to_string(record.licenses)},
          {"Users", join(record.users)},
          {"Groups", join(record.groups)},
          {"Accounts", join(record.accounts)},
          {"QOS", join(record.qos)},
          {"AllowedPartitions", join(record.allowed_partitions)},
          {"Flags", flag_names(record)},
          {"MaxStartDelay", number(record.max_start_delay)},
          {"Comment", record.comment}};
}

Result<> plan_removal(State& trial, const std::string& name, Transition& transition) {
  if (trial.jobs.uses_reservation(name)) return fail(format("reservation {} cannot be removed: it has jobs", name));
  transition.changes.push_back({.verb = Verb::Remove,
                                .kind = "reservation",
                                .name = name,
                                .nodes = trial.reservations.find(name)->record.nodes});
  transition.removed_reservations.push_back(name);
  trial.reservations.all.erase(name);
  return {};
}

Result<> plan_one(State& trial, const WantedReservation& wanted, Transition& transition) {
  const auto& name = wanted.edit.name;
  const Reserved* present = trial.reservations.find(name);
  auto record = draft_reservation(trial, wanted.edit, wanted.members);
  if (!record) return fail(format("{}: reservation {}: {}", wanted.place, name, describe(record.error())));
  const Instant may_go = moves_on(*record) ? kForever : record->has(PurgeIdle) ? trial.now : record->period.end;
  const auto& kept = transition.kept_reservations.emplace_back(name, wanted.line, traits_of(*record), may_go);
  if (!moves_on(*record) && record->period.end <= trial.now)
    return present != nullptr ? plan_removal(trial, name, transition) : Result<>();
  auto altered =
      versions::alterations(present != nullptr ? traits_of(present->record) : std::vector<Setting>(), kept.traits);
  // A line may differ in what no trait shows, such as the day on which it recurs.
  if (altered.empty() && !record->has(Floating) && record->period.begin != present->record.period.begin)
    altered = {{"StartTime", format_instant(present->record.period.begin), format_instant(record->period.begin)}};
  if (altered.empty()) return {};
  transition.changes.push_back({present != nullptr ? Verb::Change : Verb::Add, "reservation", name, std::move(altered),
                                PlannedChange::Effect::AtOnce, record->nodes});
  trial.reservations.all[name] = {*record, nodes_of(*trial.config, *record)};
  transition.new_reservations.push_back(std::move(*record));
  return trial.reservations.all.size() > kMaxReservations ? fail("there are too many reservations") : Result<>();
}

}  // namespace

Result<> plan_reservations(State& trial, const Goal& goal, Transition& transition) {
  std::set<std::string> undeclared;
  for (const auto& [name, reserved] : trial.reservations.all) undeclared.insert(name);
  for (const auto& wanted : *goal.reservations) undeclared.erase(wanted.edit.name);
  if (goal.prune) {
    for (const auto& name : undeclared) SLUICE_TRY(plan_removal(trial, name, transition));
  }
  for (const auto& wanted : *goal.reservations) {
    const auto& all = goal.earlier_reservations;
    const auto kept = std::ranges::find(all, wanted.edit.name, &KeptReservation::name);
    const Reserved* present = trial.reservations.find(wanted.edit.name);
    // So StartTime=now means the first apply.
    if (kept != all.end() && kept->line == wanted.line &&
        (present != nullptr ? traits_of(present->record) == kept->traits : kept->may_go <= trial.now)) {
      transition.kept_reservations.push_back(*kept);
    } else {
      SLUICE_TRY(plan_one(trial, wanted, transition));
    }
  }
  return {};
}

void make_reservations(State& state, const Actor& actor, Transition& transition) {
  if (transition.removed_reservations.empty() && transition.new_reservations.empty()) return;
  auto& table = state.reservations;
  for (const auto& name : transition.removed_reservations) {
    reservation_changed(state, *table.find(name));
    table.all.erase(name);
    state.note("reservation {} deleted by {}", name, actor.identity.user);
  }
  for (auto& record : transition.new_reservations) {
    state.note("reservation {} declared by {}", record.name, actor.identity.user);
    if (Reserved* old = table.find(record.name)) reservation_changed(state, *old);
    auto& reserved = table.all[record.name];
    reserved.record = std::move(record);
    reservation_changed(state, reserved);
  }
  save_reservations(state);
}

}  // namespace sluice::core
