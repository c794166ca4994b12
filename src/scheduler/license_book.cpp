#include "scheduler/license_book.h"

#include <algorithm>

#include "scheduler/ledger.h"

namespace sluice::scheduler {
namespace {

constexpr std::int64_t kEndless = std::int64_t{1} << 60;

}  // namespace

void Supply::set_from(Instant time, std::int64_t free) {
  if (steps_.back().from == time) steps_.pop_back();
  if (steps_.empty() || steps_.back().free != free) steps_.push_back({time, free});
}

std::int64_t Supply::least(Instant begin, Instant end, std::int64_t needed) const {
  auto step = std::ranges::upper_bound(steps_, begin, {}, &Step::from);
  auto least = std::prev(step)->free;
  for (; step != steps_.end() && step->from < end && least >= needed; ++step) least = std::min(least, step->free);
  return least;
}

Instant Supply::next_rise(Instant after, std::int64_t needed) const {
  for (auto step = std::ranges::upper_bound(steps_, after, {}, &Step::from); step != steps_.end(); ++step) {
    if (step->free >= needed && step->free > std::prev(step)->free) return step->from;
  }
  return kNever;
}

// Sums what is taken over time. A reservation takes what it holds or what its jobs use, whichever is more.
class LicenseBook::Tally {
 public:
  void use(std::string_view reservation, const Period& period, std::int64_t count) {
    add(shares_[reservation], &Share::used, period, count);
  }
  void use(std::string_view reservation, const Use& running) {
    auto& share = shares_[reservation];
    add(share, &Share::used, {0, kNever}, running.count);
    for (const auto& [end, count] : running.returns) changes_.push_back({end, &share, &Share::used, -count});
  }
  // The same, but true only at first and at the moments of `falls`, which ascend. In between it may be too high.
  void use(std::string_view reservation, const Use& running, std::span<const Instant> falls) {
    auto& share = shares_[reservation];
    add(share, &Share::used, {0, kNever}, running.count);
    auto next = running.returns.begin();
    for (const auto fall : falls) {
      std::int64_t returned = 0;
      for (; next != running.returns.end() && next->first <= fall; ++next) returned += next->second;
      changes_.push_back({fall, &share, &Share::used, -returned});
    }
  }
  void reserve(std::string_view reservation, const Period& period, std::int64_t count) {
    add(shares_[reservation], &Share::reserved, period, count);
  }

  Supply left_of(std::int64_t total) && {
    std::ranges::sort(changes_, {}, &Change::time);
    Supply supply(total);
    for (const auto& [time, share, figure, count] : changes_) {
      total += std::max(share->used, share->reserved);
      share->*figure += count;
      total -= std::max(share->used, share->reserved);
      supply.set_from(time, total);
    }
    return supply;
  }

 private:
  struct Share {
    std::int64_t used = 0;
    std::int64_t reserved = 0;
  };
  struct Change {
    Instant time;
    Share* share;
    std::int64_t Share::* figure;
    std::int64_t count;
  };

  void add(Share& share, std::int64_t Share::* figure, const Period& period, std::int64_t count) {
    changes_.push_back({period.begin, &share, figure, count});
    if (period.end != kNever) changes_.push_back({period.end, &share, figure, -count});
  }

  std::map<std::string_view, Share> shares_;
  std::vector<Change> changes_;
};

LicenseBook::LicenseBook(const Inventory& inventory, const Bookings& bookings)
    : licenses_(inventory.config().licenses), bookings_(bookings) {
  for (const auto& license : licenses_) {
    auto& layers = accounts_.emplace_back();
    for (const auto& layer : license.layers) {
      auto& nodes = layers.emplace_back().nodes;
      for (const auto node : layer.nodes) nodes.push_back(inventory.position(node));
      std::ranges::sort(nodes);
    }
  }
}

std::uint64_t LicenseBook::used(Pool pool) const {
  std::uint64_t total = 0;
  for (const auto& [reservation, use] : account(pool).running) total += use.count;
  return total;
}

bool LicenseBook::is_used_up(LicenseIndex license, std::uint32_t count) const {
  const auto total = licenses_[license].layers.front().count;
  return licenses_[license].mode == LicenseMode::Plain && total != kUnlimited && used({license, 0}) + count > total;
}

void LicenseBook::count(const Holder& holder, std::int64_t sign) {
  for (const auto& [pool, count] : holder.charges) {
    auto& running = accounts_[pool.license][pool.layer].running;
    auto& use = running[holder.reservation];
    if ((use.returns[holder.end] += sign * count) == 0) use.returns.erase(holder.end);
    if ((use.count += sign * count) == 0) running.erase(holder.reservation);
  }
}

void LicenseBook::add_running(const JobRecord& job) {
  if (job.allocation.licenses.empty()) return;
  const bool endless = job.state == JobState::Suspended || job.end_time <= 0;
  Holder holder{{}, job.allocation.reservation, endless ? kForever : std::min(job.end_time, kForever)};
  for (const auto& held : job.allocation.licenses) {
    const auto* license = find_license(licenses_, held.name);
    const auto* layer = license != nullptr ? find_layer(*license, held.layer) : nullptr;
    if (layer == nullptr) continue;
    const Pool pool(license - licenses_.data(), layer - license->layers.data());
    holder.charges.push_back({pool, held.count});
  }
  count(holders_[job.key] = std::move(holder), 1);
}

std::vector<LicenseIndex> LicenseBook::remove_running(JobKey job) {
  std::vector<LicenseIndex> freed;
  const auto holder = holders_.extract(job);
  if (holder.empty()) return freed;
  count(holder.mapped(), -1);
  for (const auto& charge : holder.mapped().charges) freed.push_back(charge.pool.license);
  return freed;
}

void LicenseBook::add_promise(std::span<const Charge> charges, std::string_view reservation, JobKey job,
                              const Period& period, const Rank& rank) {
  for (const auto& [pool, count] : charges) {
    accounts_[pool.license][pool.layer].promised.push_back({job, &rank, std::string(reservation), period, count});
    promised_.emplace(&rank, pool);
  }
}

std::vector<LicenseIndex> LicenseBook::remove_promises(const Rank* rank) {
  std::vector<LicenseIndex> freed;
  const auto [first, end] = promised_.equal_range(rank);
  for (auto it = first; it != end; ++it) {
    const auto [license, layer] = it->second;
    std::erase_if(accounts_[license][layer].promised, [&](const Promised& promise) { return promise.rank == rank; });
    freed.push_back(license);
  }
  promised_.erase(first, end);
  return freed;
}

Supply LicenseBook::supply(Pool pool, const View& view, bool at_a_glance) const {
  const auto& license = licenses_[pool.license];
  const auto total = license.layers[pool.layer].count;
  if (total == kUnlimited) return Supply(kEndless);
  if (view.basis < View::Basis::Present) return Supply(total);
  Tally tally;
  // One that asks for the present needs to know what running jobs have returned only when others take more.
  std::vector<Instant> falls;
  const auto note_fall = [&](const Period& period) {
    if (period.begin > view.begin && period.begin < view.end()) falls.push_back(period.begin);
  };
  for (const auto& [name, booking] : bookings_.all()) {
    const auto count = reserved_count(booking.reservation, license.name, license.layers[pool.layer].name);
    if (count == 0) continue;
    if (at_a_glance) {
      if (booking.is_in_way_of(view)) tally.reserve(name, {0, kNever}, count);
      continue;
    }
    for (const auto& period : booking.periods_against(view)) {
      tally.reserve(name, period, count);
      note_fall(period);
    }
  }
  for (const auto& promise : at_a_glance ? std::span<const Promised>() : std::span(account(pool).promised)) {
    if (promise.job == view.ignored || *promise.rank > view.rank) continue;
    tally.use(promise.reservation, promise.period, promise.count);
    note_fall(promise.period);
  }
  std::ranges::sort(falls);
  for (const auto& [name, use] : account(pool).running) {
    view.basis == View::Basis::Present ? tally.use(name, use, falls) : tally.use(name, use);
  }
  return std::move(tally).left_of(total);
}

}  // namespace sluice::scheduler
