#include "core/reservation_access.h"

#include <algorithm>

#include "core/control.h"
#include "core/job_account.h"
#include "core/reservations.h"

namespace sluice::core {
namespace {

using enum ReservationFlag;

template <class Equal>
bool allows(const std::vector<std::string>& list, std::string_view name, Equal equal) {
  const bool denies = list.empty() || list.front().starts_with('-');
  return denies != std::ranges::any_of(list, [&](std::string_view entry) { return equal(entry.substr(denies), name); });
}

bool knows_as_member(const Reservation& reservation, const Owner& owner) {
  return reservation.groups.empty() || std::ranges::any_of(reservation.groups, [&](const auto& group) {
           return group == owner.group ||
                  std::ranges::binary_search(reservation.members, Membership{group, owner.user});
         });
}

// Without a partition, in any.
bool admits(const State& state, const Reservation& reservation, const Owner& owner, const JobSpec& spec,
            const PartitionConfig* partition = nullptr) {
  if (reservation.has(Floating)) return false;
  if (owner.uid == 0 || owner.user == state.config->admin_user) return true;
  return allows(reservation.users, owner.user, std::equal_to{}) && knows_as_member(reservation, owner) &&
         allows(reservation.accounts, spec.account,
                [&](auto name, auto) { return is_in_account(state, spec, name); }) &&
         allows(reservation.qos, spec.qos.empty() ? "normal" : spec.qos, iequals) &&
         (partition == nullptr || allows(reservation.allowed_partitions, partition->name, std::equal_to{}));
}

// A user's request brings their groups as they are now. Returns whether that was news.
bool learn_groups(Reservation& reservation, const Actor& user) {
  bool changed = false;
  for (const auto& group : reservation.groups) {
    const Membership membership{group, user.identity.user};
    const auto place = std::ranges::lower_bound(reservation.members, membership);
    const bool known = place != reservation.members.end() && *place == membership;
    if (group == user.identity.group || known == (std::ranges::count(user.groups, group) > 0)) continue;
    if (known) {
      reservation.members.erase(place);
    } else {
      reservation.members.insert(place, membership);
    }
    changed = true;
  }
  return changed;
}

}  // namespace

bool admits_user(const Reservation& reservation, const Actor& user) {
  if (!reservation.groups.empty())
    return std::ranges::find_first_of(user.groups, reservation.groups) != user.groups.end();
  return !reservation.users.empty() && allows(reservation.users, user.identity.user, std::equal_to{});
}

bool is_open_to(const Reservation& reservation, const Actor& user, const std::set<std::string, std::less<>>& accounts,
                const std::set<std::string, std::less<>>& qos) {
  const auto allows_any = [](const std::vector<std::string>& list, const auto& names) {
    if (names.empty()) return allows(list, "", iequals);
    return std::ranges::any_of(names, [&](const std::string& name) { return allows(list, name, iequals); });
  };
  const bool names_users = !reservation.users.empty() || !reservation.groups.empty();
  return (!names_users || admits_user(reservation, user)) && allows_any(reservation.accounts, accounts) &&
         allows_any(reservation.qos, qos);
}

Result<> admit_to_reservations(State& state, const Actor& user, const JobSpec& spec) {
  bool learnt = false;
  for (auto& [name, reserved] : state.reservations.all)
    learnt = (!user.is_superuser() && !user.groups.empty() && learn_groups(reserved.record, user)) || learnt;
  if (learnt) save_reservations(state);
  const auto names = split(spec.resources.reservation);
  if (names.empty() && !spec.resources.reservation.empty()) return fail(ErrorCode::InvalidReservation);
  for (const auto name : names) {
    const auto* reserved = state.reservations.find(name);
    if (reserved == nullptr) return fail(ErrorCode::InvalidReservation);
    if (reserved->record.has(Floating)) return fail(ErrorCode::ReservationNotUsable);
    if (!admits(state, reserved->record, user.identity, spec)) return fail(ErrorCode::ReservationAccess);
  }
  return {};
}

std::vector<std::string_view> reservations_for(State& state, const Owner& owner, const JobSpec& spec,
                                               const PartitionConfig& partition) {
  std::vector<std::string_view> names;
  const auto consider = [&](const Reserved* reserved) {
    if (reserved == nullptr || std::ranges::count(names, reserved->record.name) > 0) return;
    if (admits(state, reserved->record, owner, spec, &partition)) names.push_back(reserved->record.name);
  };
  for (const auto name : split(spec.resources.reservation)) consider(state.reservations.find(name));
  if (!spec.resources.reservation.empty()) return names;
  for (const auto& [name, reserved] : state.reservations.all) {
    if (reserved.active && reserved.record.has(Magnetic)) consider(&reserved);
  }
  if (!partition.requires_reservation) names.emplace_back();
  return names;
}

void hold_if_shut_out(State& state, Job& job) {
  const auto asked = job->spec->resources.reservation;
  if (asked.empty() || job->hold != Hold::None) return;
  for (const auto name : split(asked)) {
    const auto* reserved = state.reservations.find(name);
    if (reserved != nullptr && admits(state, reserved->record, job->owner, *job->spec)) return;
  }
  state.jobs.change(job, [&](JobRecord& record) { record.lost_reservation = asked; });
  set_hold(state, job, Hold::ReservationInvalid);
  state.note("job {} held: it can no longer use reservation {}", display_id(*job), printable(asked));
}

Instant reservation_opening(State& state, const JobRecord& job) {
  Instant first = 0;
  for (const auto name : split(job.spec->resources.reservation)) {
    const auto* reserved = state.reservations.find(name);
    if (reserved == nullptr) continue;
    if (reserved->active || reserved->record.has(Flex)) return 0;
    if (first == 0 || reserved->record.period.begin < first) first = reserved->record.period.begin;
  }
  return first;
}

}  // namespace sluice::core
