#include "scheduler/bookings.h"

#include <algorithm>
#include <set>

#include "scheduler/ledger.h"

namespace sluice::scheduler {
namespace {

using enum ReservationFlag;

// Beyond so many repeats the plan takes it that a job which fits between two of them can start at any time.
constexpr std::size_t kPlannedPeriods = 64;

void unfold_periods(Booking& booking) {
  auto& periods = booking.periods;
  for (std::optional next = booking.reservation.period; next && periods.size() < kPlannedPeriods;
       next = period_after(booking.reservation, next->end)) {
    if (periods.size() == 1) booking.longest_gap = 0;
    if (!periods.empty()) booking.longest_gap = std::max(booking.longest_gap, next->begin - periods.back().end);
    periods.push_back(*next);
  }
}

auto first_ending_after(const std::vector<Period>& periods, Instant time) {
  return std::ranges::upper_bound(periods, time, {}, &Period::end);
}

}  // namespace

bool Booking::is_open() const { return reservation.has(Flex) || reservation.has(AnyNodes) || nodes.empty(); }

Instant Booking::opening(Instant time) const {
  if (reservation.has(Flex)) return time;
  const auto period = first_ending_after(periods, time);
  return period == periods.end() ? kNever : std::max(period->begin, time);
}

bool Booking::lets_in(const View& view) const {
  if (view.booking == this || (view.booking != nullptr && view.booking->reservation.has(Maintenance))) return true;
  if (reservation.max_start_delay > 0 && view.yields_within <= reservation.max_start_delay) return true;
  // However late a job starts, a floating reservation is as far ahead of it.
  return reservation.has(Floating) && view.duration <= reservation.lead;
}

bool Booking::is_never_clear_for(const View& view) const {
  return view.duration > longest_gap && view.end() > periods.front().begin;
}

std::vector<Period> Booking::periods_against(const View& view) const {
  if (lets_in(view)) return {};
  auto against = periods;
  if (view.duration > longest_gap) against.back().end = kNever;
  return against;
}

bool Booking::is_in_way_of(const View& view) const {
  if (lets_in(view)) return false;
  const auto period = first_ending_after(periods, view.begin);
  return is_never_clear_for(view) || (period != periods.end() && period->begin < view.end());
}

Instant Booking::next_change(const View& view) const {
  const auto period = first_ending_after(periods, view.begin);
  if (lets_in(view) || is_never_clear_for(view) || period == periods.end()) return kNever;
  return period->begin < view.end() ? period->end : period->begin - view.duration + 1;
}

void Bookings::replace(std::span<const Reservation> reservations) {
  by_name_.clear();
  holds_.assign(reservations.empty() ? 0 : inventory_.size(), {});
  for (const auto& reservation : reservations) {
    auto& booking = by_name_[reservation.name] = {reservation};
    if (reservation.has(Floating)) {
      booking.periods = {{0, reservation.fixed_end ? reservation.period.end : kNever}};
    } else {
      unfold_periods(booking);
    }
    add_holds(booking);
    add_devices(booking);
  }
}

void Bookings::add_holds(Booking& booking) {
  const auto& config = inventory_.config();
  const auto hold = [&](NodeIndex node, const IndexSet* cpu_ids) {
    const auto position = inventory_.position(node);
    const auto& type = inventory_.type(position);
    booking.nodes.push_back(position);
    holds_[position].push_back(
        {&booking, cpu_ids != nullptr ? type.mask_of(*cpu_ids, type.finest_grain) : CpuMask::first(type.cpus)});
  };
  for (const auto& [name, cpu_ids] : booking.reservation.cores) {
    if (const auto node = find_node(config, name)) hold(*node, &cpu_ids);
  }
  if (booking.reservation.cores.empty()) {
    for (const auto node : nodes_of(config, booking.reservation)) hold(node, nullptr);
  }
  std::ranges::sort(booking.nodes);
}

void Bookings::add_devices(const Booking& booking) {
  std::set<std::string_view> names;
  for (const auto& held : booking.reservation.devices) {
    for (const auto& device : held.gres) names.insert(device.name);
  }
  for (const auto& [name, devices] : booking.reservation.devices) {
    const auto node = find_node(inventory_.config(), name);
    if (!node) continue;
    const auto position = inventory_.position(*node);
    const auto& type = inventory_.type(position);
    const auto held = type.amounts_of(devices);
    auto& hold = holds_[position].back();
    for (std::uint32_t slot = 0; slot < type.gres.size(); ++slot) {
      const auto device = type.gpu_of[slot];
      if (!names.contains(type.gres[device].name)) continue;
      (!held.empty() && held[device] > 0 ? hold.devices : hold.other_devices).push_back(slot);
    }
  }
}

const Booking* Bookings::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

void Bookings::close(Position node, const View& view, Portion& free) const {
  const auto close_devices = [&](std::span<const std::uint32_t> slots) {
    if (free.gres.empty()) return;
    for (const auto slot : slots) free.gres[slot] = 0;
  };
  const auto& holds = holds_[node];
  const auto* own = view.booking;
  const auto own_hold = std::ranges::find(holds, own, &Hold::booking);
  const bool at_home = own_hold != holds.end();
  if (at_home && !own->is_open()) {
    free.cpus.keep(own_hold->cpus);
    close_devices(own_hold->other_devices);
  }
  if (view.begin == 0) return;
  const bool overlaps = own != nullptr && own->reservation.has(Overlap) && (at_home || own->nodes.empty());
  for (const auto& hold : holds) {
    if ((overlaps && !hold.booking->reservation.has(Maintenance)) || !hold.booking->is_in_way_of(view)) continue;
    free.cpus.remove(hold.cpus);
    close_devices(hold.devices);
  }
}

Instant Bookings::next_change(Position node, const View& view) const {
  Instant next = kNever;
  if (empty()) return next;
  for (const auto& hold : holds_[node]) next = std::min(next, hold.booking->next_change(view));
  return next;
}

}  // namespace sluice::scheduler
