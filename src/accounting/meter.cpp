#include "accounting/meter.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>
#include <utility>

namespace sluice::accounting {
namespace {

// Below every tally's key.
constexpr std::uint64_t kPeriodKey = 0;
constexpr std::uint64_t kNextResetKey = 1;

}  // namespace

Instant next_reset(UsageReset period, Instant time) {
  const std::time_t seconds = time;
  std::tm date{};
  if (period < UsageReset::Daily || ::localtime_r(&seconds, &date) == nullptr) return 0;
  if (period <= UsageReset::Weekly) {
    date.tm_mday += period == UsageReset::Daily ? 1 : 7 - date.tm_wday;
  } else {
    const int months = period == UsageReset::Monthly ? 1 : period == UsageReset::Quarterly ? 3 : 12;
    date.tm_mon += months - date.tm_mon % months;
    date.tm_mday = 1;
  }
  date.tm_hour = date.tm_min = date.tm_sec = 0;
  date.tm_isdst = -1;
  return std::max<Instant>(std::mktime(&date), time + 1);
}

void Meter::restore(std::span<const UsageRecord> records, const UsageSettings& settings) {
  settings_ = settings;
  for (const auto& record : records) {
    if (record.key == kPeriodKey) {
      period_ = record.period;
      period_start_ = record.as_of;
    } else if (record.key == kNextResetKey) {
      reset_due_ = record.as_of;
    } else {
      auto& restored = tally(TallyId::of(record.key));
      restored.stored_as_of = restored.as_of = record.as_of;
      restored.period = record.period;
      restored.grow_to(kWallSlot).used = record.wall_seconds;
      restored.flows[kBillingSlot].used = record.billing_seconds;
      for (const auto& [tres, amount] : record.tres_seconds) restored.grow_to(slot_of(tres)).used = amount;
    }
  }
  // One that fell due while the controller was away, before the running jobs are charged.
  if (settings.reset >= UsageReset::Daily) reset();
}

void Meter::configure(const UsageSettings& settings) {
  if (settings.half_life != settings_.half_life) {
    for (auto& [key, tally] : tallies_) mark_unsaved(tally);
  }
  settings_ = settings;
  if (settings.reset == UsageReset::Now) begin_period(now_);
  const auto next = next_reset(settings.reset, now_);
  const auto due = next != 0 && reset_due_ != 0 && reset_due_ <= now_ ? reset_due_ : next;
  period_unsaved_ |= std::exchange(reset_due_, due) != due;
}

void Meter::begin_period(Instant time) {
  ++period_;
  period_start_ = time;
  period_unsaved_ = true;
}

void Meter::reset() {
  for (auto next = reset_due_; next != 0 && next <= now_; next = reset_due_ = next_reset(settings_.reset, next)) {
    begin_period(next);
  }
}

void Meter::save_into(std::vector<UsageRecord>& records) {
  if (std::exchange(period_unsaved_, false)) {
    records.push_back({kPeriodKey, period_start_, period_});
    records.push_back({kNextResetKey, reset_due_});
  }
  for (auto* tally : std::exchange(unsaved_, {})) {
    tally->unsaved = false;
    auto& record = records.emplace_back(tally->id.key(), tally->as_of, tally->period, tally->flow(kBillingSlot).used,
                                        tally->flow(kWallSlot).used);
    for (Slot slot = kFirstTresSlot; slot < tally->flows.size(); ++slot) {
      if (const double used = tally->flows[slot].used; used > 0)
        record.tres_seconds.push_back({slots_[slot - kFirstTresSlot], used});
    }
  }
}

Tally& Meter::tally(TallyId id) {
  const auto [place, is_new] = tallies_.try_emplace(id.key());
  auto& tally = place->second;
  if (!is_new) return tally;
  tally.id = id;
  tally.as_of = now_;
  tally.period = period_;
  if (const auto* qos = id.holder == Holder::Qos ? directory_.qos(id.qos) : nullptr)
    tally.decays = !qos->has(QosFlag::NoDecay);
  if (const auto* association = id.holder == Holder::Association ? directory_.association(id.id) : nullptr) {
    if (id.id >= by_association_.size()) by_association_.resize(id.id + 1);
    by_association_[id.id] = &tally;
    if (association->parent != 0) tally.parent = &this->tally({Holder::Association, association->parent});
  }
  return tally;
}

const Tally* Meter::find(TallyId id) const {
  if (id.holder == Holder::Association) return id.id < by_association_.size() ? by_association_[id.id] : nullptr;
  const auto found = tallies_.find(id.key());
  return found == tallies_.end() ? nullptr : &found->second;
}

Slot Meter::slot_of(const Tres& tres) {
  const auto index = static_cast<std::size_t>(std::ranges::find(slots_, tres) - slots_.begin());
  if (index == slots_.size()) slots_.push_back(tres);
  return kFirstTresSlot + index;
}

double Meter::decay(const Tally& tally, Seconds age) const {
  if (age <= 0 || !tally.decays || settings_.half_life == 0) return 1;
  return std::exp2(-static_cast<double>(age) / static_cast<double>(settings_.half_life));
}

double Meter::worth(const Tally& tally, Instant from, Instant until) const {
  from = std::max({from, tally.reset_time, tally.decays ? period_start_ : 0});
  if (until <= from) return 0;
  const auto length = static_cast<double>(until - from);
  if (!tally.decays || settings_.half_life == 0) return length;
  const double mean_life = static_cast<double>(settings_.half_life) / std::numbers::ln2;
  return -mean_life * std::expm1(-length / mean_life) * decay(tally, now_ - until);
}

double Meter::used(const Tally& tally, Slot slot) const {
  const auto flow = tally.flow(slot);
  const double kept = is_void(tally) ? 0 : flow.used * decay(tally, now_ - tally.as_of);
  return flow.rate == 0 ? kept : kept + flow.rate * worth(tally, tally.as_of, now_);
}

void Meter::bring_up_to_date(Tally& tally) const {
  if (!tally.is_stored() || (tally.as_of >= now_ && tally.period == period_)) return;
  const double kept = is_void(tally) ? 0 : decay(tally, now_ - tally.as_of);
  const double added = worth(tally, tally.as_of, now_);
  for (auto& flow : tally.flows) flow.used = flow.used * kept + flow.rate * added;
  tally.as_of = std::max(tally.as_of, now_);
  tally.period = period_;
}

void Meter::mark_unsaved(Tally& tally) {
  bring_up_to_date(tally);
  if (tally.is_stored() && !std::exchange(tally.unsaved, true)) unsaved_.push_back(&tally);
}

void Meter::pass_up(const Tally& tally, double sign) {
  for (auto* above = tally.parent; above != nullptr; above = above->parent) {
    mark_unsaved(*above);
    for (Slot slot = 0; slot < tally.flows.size(); ++slot) {
      auto& used = above->grow_to(slot).used;
      used = std::max(used + sign * tally.flows[slot].used, 0.0);
    }
  }
}

void Meter::set_used(Tally& tally, double billing_seconds) {
  mark_unsaved(tally);
  pass_up(tally, -1);
  for (auto& flow : tally.flows) flow.used = 0;
  tally.grow_to(kBillingSlot).used = billing_seconds;
  tally.reset_time = now_;
  pass_up(tally, 1);
}

void Meter::move(Tally& tally, Tally* parent) {
  bring_up_to_date(tally);
  pass_up(tally, -1);
  tally.parent = parent;
  pass_up(tally, 1);
}

}  // namespace sluice::accounting
