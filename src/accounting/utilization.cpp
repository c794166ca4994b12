#include "accounting/utilization.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/hostlist.h"
#include "base/time_units.h"
#include "model/job_tres.h"

namespace sluice::accounting {
namespace {

std::uint64_t time_in(const Event& event, Period period, const Tres& tres) {
  const auto part = part_of(event, period);
  return std::max<Seconds>(part.end - part.begin, 0) * amount_in(event.tres, tres);
}

// Leaves out the hours before the cluster's first, and all but the last century of those, so that they fit in memory.
Period hours_that_count(Period period, const std::vector<Event>& events) {
  Instant first = period.end;
  for (const auto& event : events) first = std::min(first, event.start);
  first = std::max(first, period.end - kHour * 24 * 366 * 100);
  period.begin += std::max<Seconds>(first - period.begin, 0) / kHour * kHour;
  period.end = std::max(period.end, period.begin);
  return period;
}

}  // namespace

Period part_of(const Event& event, Period period) {
  const Instant end = event.planned_end == 0 ? event.end : std::min(event.end, event.planned_end);
  return {std::max(event.start, period.begin), std::min(end, period.end)};
}

std::vector<ClusterUsage> capacity_in(Period period, const std::vector<Tres>& tres, const std::vector<Event>& events) {
  std::vector<ClusterUsage> capacity(tres.size());
  Instant latest = 0;
  for (const auto& event : events) {
    if (event.kind != EventKind::Cluster || event.start > period.end || event.end <= period.begin) continue;
    latest = std::max(latest, event.start);
    for (std::size_t index = 0; index < tres.size(); ++index) {
      capacity[index].reported += time_in(event, period, tres[index]);
      if (event.start == latest) capacity[index].count = amount_in(event.tres, tres[index]);
    }
  }
  return capacity;
}

ReservedUse::ReservedUse(Period period, const std::vector<Tres>& tres, const UsageTerms& terms,
                         std::vector<Event> reservations)
    : period_(period), tres_(tres), amounts_(terms.charges, tres) {
  std::ranges::sort(reservations, {}, [](const Event& one) { return std::tie(one.name, one.start, one.id); });
  for (auto& event : reservations) all_.push_back({std::move(event), std::vector<std::uint64_t>(tres.size())});
  const auto name_of = [](const ReservationUsage& one) -> const std::string& { return one.period.name; };
  for (const auto& charge : terms.charges) {
    periods_of_.emplace_back(std::ranges::equal_range(all_, charge.reservation, {}, name_of));
  }
}

void ReservedUse::add(std::span<const Stretch> stretches) {
  if (all_.empty()) return;
  for (const auto& stretch : stretches) {
    for_each_overlap(stretch, [&](ReservationUsage& usage, Period shared) {
      for (std::size_t index = 0; index < tres_.size(); ++index) {
        usage.allocated[index] += (shared.end - shared.begin) * amounts_.of(stretch.charge)[index];
      }
    });
  }
}

std::vector<UsageRow> ReservedUse::idle_rows() const {
  std::vector<UsageRow> rows;
  for (const auto& [event, allocated] : all_) {
    if (event.planned_down || event.ignores_jobs || event.beneficiaries.empty()) continue;
    std::vector<std::uint64_t> share;
    for (std::size_t index = 0; index < tres_.size(); ++index) {
      const auto total = time_in(event, period_, tres_[index]);
      share.push_back((total - std::min(total, allocated[index])) / event.beneficiaries.size());
    }
    if (std::ranges::max(share) == 0) continue;
    for (const auto& one : event.beneficiaries) rows.push_back({one.account, one.user, "", 0, share});
  }
  return rows;
}

Utilization::Timeline::Timeline(Period period) : period_(period), hours_((period.end - period.begin) / kHour + 1) {}

void Utilization::Timeline::add(Period period, std::int64_t amount) {
  const Seconds from = std::max(period.begin, period_.begin) - period_.begin;
  const Seconds to = std::min(period.end, period_.end) - period_.begin;
  if (from >= to) return;
  const auto change = [&](std::uint64_t time, std::int64_t by) {
    auto& hour = hours_[time / kHour];
    hour.change += by;
    hour.missed += by * static_cast<Seconds>(time % kHour);
  };
  change(from, amount);
  change(to, -amount);
}

std::vector<std::int64_t> Utilization::Timeline::by_hour() const {
  std::vector<std::int64_t> sums;
  sums.reserve(hours_.size());
  std::int64_t amount = 0;
  for (const auto& hour : hours_) sums.push_back((amount += hour.change) * kHour - hour.missed);
  return sums;
}

Utilization::Utilization(Period period, const std::vector<Tres>& tres, const UsageTerms& terms,
                         const std::vector<Event>& events, std::vector<Event> reservations)
    : period_(hours_that_count(period, events)),
      tres_(tres),
      capacity_(capacity_in(period, tres, events)),
      amounts_(terms.charges, tres),
      reserved_(period_, tres, terms, std::move(reservations)),
      lines_(tres.size(), Timelines(period_)),
      waiting_(period_) {
  for (const auto& charge : terms.charges) {
    const bool waited = charge.part != Charge::Part::Later && charge.reservation.empty();
    waiting_cpus_.push_back(waited ? static_cast<std::int64_t>(amount_in(charge.tres, {TresType::Cpu})) : 0);
  }
  for (const auto& event : events) {
    if (event.kind == EventKind::Instance) continue;
    const auto outage = event.planned_down ? &Timelines::planned_down : &Timelines::down;
    add_event(event, period_, event.kind == EventKind::Cluster ? &Timelines::total : outage);
  }
  for (const auto& [event, allocated] : reserved_.all()) {
    if (event.ignores_jobs) continue;
    add_event(event, period_, event.planned_down ? &Timelines::planned_down : &Timelines::allocated);
    if (event.planned_down) excuse_outages(event, events);
  }
}

void Utilization::add_event(const Event& event, Period period, Timeline Timelines::* line, int sign) {
  for (std::size_t index = 0; index < tres_.size(); ++index) {
    (lines_[index].*line)
        .add(part_of(event, period), sign * static_cast<std::int64_t>(amount_in(event.tres, tres_[index])));
  }
}

// A node that is down for planned maintenance counts as that alone.
void Utilization::excuse_outages(const Event& maintenance, const std::vector<Event>& events) {
  const auto names = expand_hostlist(maintenance.nodes).value_or(std::vector<std::string>());
  const std::set<std::string_view> nodes(names.begin(), names.end());
  const auto period = part_of(maintenance, period_);
  for (const auto& event : events) {
    if (event.kind != EventKind::Node || overlap({event.start, event.end}, period) <= 0 ||
        !nodes.contains(event.name)) {
      continue;
    }
    auto counted_twice = event;
    std::erase_if(counted_twice.tres, [&](const auto& one) { return !find_count(maintenance.tres, one.tres); });
    add_event(counted_twice, period, event.planned_down ? &Timelines::planned_down : &Timelines::down, -1);
  }
}

void Utilization::add(std::span<const Stretch> stretches) {
  const bool has_reservations = !reserved_.all().empty();
  for (const auto& stretch : stretches) {
    const auto amount = [amounts = amounts_.of(stretch.charge)](std::size_t index) {
      return static_cast<std::int64_t>(amounts[index]);
    };
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      lines_[index].allocated.add({stretch.start, stretch.end()}, amount(index));
    }
    waiting_.add({stretch.start - stretch.wait, stretch.start}, waiting_cpus_[stretch.charge]);
    if (!has_reservations) continue;
    // The whole of the reservation has been counted already.
    reserved_.for_each_overlap(stretch, [&](const ReservationUsage& usage, Period shared) {
      for (std::size_t index = 0; index < lines_.size() && !usage.period.ignores_jobs; ++index) {
        auto& line = usage.period.planned_down ? lines_[index].planned_down : lines_[index].allocated;
        if (find_count(usage.period.tres, tres_[index])) line.add(shared, -amount(index));
      }
    });
  }
}

void Utilization::add_waiting(Period waited, std::uint64_t cpus) {
  waiting_.add(waited, static_cast<std::int64_t>(cpus));
}

std::vector<ClusterUsage> Utilization::result() const {
  auto all = capacity_;
  const auto waiting = waiting_.by_hour();
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto& lines = lines_[index];
    const auto total = lines.total.by_hour();
    const auto allocated = lines.allocated.by_hour();
    const auto down = lines.down.by_hour();
    const auto planned_down = lines.planned_down.by_hour();
    auto& sums = all[index];
    for (std::size_t hour = 0; hour < total.size(); ++hour) {
      const auto used = std::max<std::int64_t>(allocated[hour], 0);
      auto left = std::max<std::int64_t>(total[hour] - used, 0);
      const auto take = [&](std::int64_t wanted) {
        const auto taken = std::clamp<std::int64_t>(wanted, 0, left);
        left -= taken;
        return taken;
      };
      const auto waited = tres_[index].type == TresType::Cpu ? waiting[hour] : 0;
      sums.allocated += used;
      sums.down += take(down[hour]);
      sums.planned_down += take(planned_down[hour]);
      const auto planned = take(waited);
      sums.planned += planned;
      sums.overcommitted += waited - planned;
      sums.idle += left;
    }
  }
  return all;
}

}  // namespace sluice::accounting
