#include "accounting/waitlist.h"

#include <algorithm>
#include <utility>

namespace sluice::accounting {
namespace {

// How often levels that change with time are read, and stalled tickets tried again.
constexpr Seconds kTick = 30;
// In jobs offered beyond a limit's room. More finds jobs for backfill sooner, and each may have to be taken back.
constexpr double kMostCredit = 500;
constexpr double kCreditPerSecond = 4;
constexpr double kCreditPerGain = 0.25;
// Of the needs that a gauge has room for, the tickets of so many are compared: the largest.
constexpr int kNeedsCompared = 64;
constexpr int kTicketsPerSweep = 8;

std::string key_of(const Petition& petition) {
  std::string key;
  const auto append = [&](auto value) { key.append(reinterpret_cast<const char*>(&value), sizeof value); };
  const auto append_claim = [&](const Claim& claim) {
    append(reinterpret_cast<std::uintptr_t>(claim.rule));
    append(claim.need);
    append(claim.least);
  };
  for (const auto& terms : petition.terms) append(reinterpret_cast<std::uintptr_t>(terms.get()));
  append(petition.kind);
  append(petition.tier * 8 + (petition.ages ? 4 : 0) + (petition.for_accrual ? 2 : 0) + (petition.breach ? 1 : 0));
  std::ranges::for_each(petition.claims, append_claim);
  if (petition.breach) append_claim(*petition.breach);
  return key;
}

}  // namespace

Waitlist::Gauge& Waitlist::gauge_for(const Rule& rule) {
  const auto [place, is_new] = gauges_.try_emplace({rule.tally->id.key(), rule.measure, rule.slot, rule.safe});
  if (is_new) place->second.rule = rule;
  rule.tally->watched = true;
  return place->second;
}

Waitlist::Ticket& Waitlist::ticket_for(Petition petition) {
  const auto [place, is_new] = tickets_.try_emplace(key_of(petition));
  auto& ticket = place->second;
  if (!is_new) return ticket;
  ticket.id = ++tickets_made_;
  ticket.petition = std::move(petition);
  for (const auto& claim : ticket.petition.claims) ticket.gauges.push_back(&gauge_for(*claim.rule));
  return ticket;
}

std::optional<std::size_t> Waitlist::blocker(const Ticket& ticket) const {
  for (std::size_t claim = 0; claim < ticket.gauges.size(); ++claim) {
    if (readings_.level(ticket.gauges[claim]->rule) > ticket.threshold(claim)) return claim;
  }
  return ticket.stalled_by;
}

// How many of the copies fit beside the other preemptors on offer, and the claim that decides it.
std::pair<std::uint32_t, std::size_t> Waitlist::ration(const Ticket& ticket, std::uint32_t copies) const {
  std::pair<std::uint32_t, std::size_t> least{copies, 0};
  for (std::size_t claim = 0; ticket.petition.preempts && claim < ticket.gauges.size(); ++claim) {
    const auto& gauge = *ticket.gauges[claim];
    const double spare = ticket.threshold(claim) - readings_.level(gauge.rule) - gauge.for_preemptors;
    const double fitting = spare < 0 ? 0 : spare / ticket.petition.claims[claim].need + 1;
    if (fitting < least.first) least = {static_cast<std::uint32_t>(fitting), claim};
  }
  return least;
}

void Waitlist::end_rationing(Gauge& gauge) {
  for (auto* ticket : std::exchange(gauge.rationed, {})) {
    ticket->rationed = false;
    file(*ticket, ticket->waits_for);
    if (!ticket->head) continue;
    ticket->gauges[ticket->waits_for]->gained = true;
    mark(*ticket->gauges[ticket->waits_for]);
  }
}

// Takes the ticket from its gauge, and if it has parked jobs, puts it at that of `claim` under the first of them.
void Waitlist::file(Ticket& ticket, std::size_t claim) {
  if (const auto head = std::exchange(ticket.head, std::nullopt)) {
    auto& waiting = ticket.gauges[ticket.waits_for]->waiting;
    const auto alike = waiting.find(ticket.threshold(ticket.waits_for));
    alike->second.erase(*head);
    if (alike->second.empty()) waiting.erase(alike);
  }
  ticket.waits_for = claim;
  if (ticket.parked.empty() || ticket.petition.breach || ticket.stalled_by || ticket.rationed) return;
  auto first = *ticket.parked.begin();
  first.points += readings_.points(ticket.petition);
  ticket.head = {-std::int64_t{ticket.petition.tier}, first, ticket.id, &ticket};
  auto& gauge = *ticket.gauges[claim];
  gauge.waiting[ticket.threshold(claim)].insert(*ticket.head);
  gauge.note(readings_.level(gauge.rule));
}

void Waitlist::count_offer(Ticket& ticket, double copies) {
  for (std::size_t claim = 0; claim < ticket.gauges.size(); ++claim) {
    auto& gauge = *ticket.gauges[claim];
    gauge.on_offer += copies * ticket.petition.claims[claim].need;
    const Threshold entry{ticket.threshold(claim), ticket.id, &ticket};
    if (ticket.offered.empty()) gauge.open.erase(entry);
    if (ticket.offered.size() == 1) gauge.open.insert(entry);
    if (ticket.petition.preempts) gauge.for_preemptors += copies * ticket.petition.claims[claim].need;
    if (gauge.open.empty()) gauge.on_offer = gauge.for_preemptors = 0;
    if (copies < 0) end_rationing(gauge);
    if (copies < 0 && !gauge.waiting.empty()) mark(gauge);
  }
}

std::uint32_t Waitlist::enter(Petition petition, const Place& place, std::uint32_t copies) {
  auto& ticket = ticket_for(std::move(petition));
  auto blocked_by = blocker(ticket);
  bool passes = !blocked_by && !ticket.petition.breach;
  if (passes && (ticket.petition.for_accrual || ticket.offered.contains(place.job))) return copies;
  if (passes) {
    const auto [fitting, claim] = ration(ticket, copies);
    copies = fitting;
    passes = fitting != 0;
    if (!passes) blocked_by = claim;
    if (!passes && !std::exchange(ticket.rationed, true)) ticket.gauges[claim]->rationed.push_back(&ticket);
    if (!passes) ticket.gauges[claim]->note(readings_.level(ticket.gauges[claim]->rule));
  }
  if (!(passes ? ticket.offered.insert(place.job).second : ticket.parked.insert(place).second)) return 0;
  members_.insert({place.job, {&ticket, place.points, place.sequence, copies, !passes}});
  passes ? count_offer(ticket, copies) : file(ticket, blocked_by.value_or(0));
  if (std::ranges::any_of(ticket.petition.claims, &Rule::changes_with_time, &Claim::rule))
    next_tick_ = std::min(next_tick_, now_ + kTick);
  return passes ? copies : 0;
}

void Waitlist::remove(JobKey job, const Member& member) {
  auto& ticket = *member.ticket;
  if (member.parked) {
    ticket.parked.erase({member.points, member.sequence, job});
    file(ticket, ticket.waits_for);
  } else {
    ticket.offered.erase(job);
    count_offer(ticket, -static_cast<double>(member.copies));
  }
}

void Waitlist::leave(JobKey job, bool for_accrual) {
  for (auto it = members_.lower_bound(job); it != members_.end() && it->first == job;) {
    if (it->second.ticket->petition.for_accrual != for_accrual) {
      ++it;
    } else {
      remove(job, it->second);
      it = members_.erase(it);
    }
  }
}

std::uint32_t Waitlist::set_copies(JobKey job, std::uint32_t copies, std::uint32_t leaving) {
  for (auto it = members_.lower_bound(job); it != members_.end() && it->first == job; ++it) {
    auto& member = it->second;
    if (member.parked) continue;
    if (member.ticket->petition.preempts) copies = std::min(copies, std::max(member.copies, leaving + 1) - leaving);
    const double before = std::exchange(member.copies, copies);
    count_offer(*member.ticket, copies - before);
  }
  return copies;
}

bool Waitlist::stall(JobKey job, const Rule& rule) {
  auto& gauge = gauge_for(rule);
  bool known = false;
  for (auto it = members_.lower_bound(job); it != members_.end() && it->first == job; ++it) {
    auto& ticket = *it->second.ticket;
    const auto claim = static_cast<std::size_t>(std::ranges::find(ticket.gauges, &gauge) - ticket.gauges.begin());
    if (it->second.parked || claim == ticket.gauges.size()) continue;
    known = true;
    if (ticket.stalled_by) continue;
    ticket.stalled_by = claim;
    gauge.stalled.push_back(&ticket);
    file(ticket, claim);
    close(ticket);
  }
  gauge.last_ends = rule.tally->ends;
  next_tick_ = std::min(next_tick_, now_ + kTick);
  return known;
}

void Waitlist::unstall(Gauge& gauge) {
  for (auto* ticket : std::exchange(gauge.stalled, {})) {
    file(*ticket, *std::exchange(ticket->stalled_by, std::nullopt));
    gauge.gained = true;
  }
}

std::vector<Claim> Waitlist::obstacles(JobKey job) const {
  std::vector<Claim> claims;
  for (auto it = members_.lower_bound(job); it != members_.end() && it->first == job; ++it) {
    const auto& petition = it->second.ticket->petition;
    if (!it->second.parked || petition.for_accrual) continue;
    if (petition.breach) {
      claims.push_back(*petition.breach);
    } else if (const auto claim = blocker(*it->second.ticket)) {
      claims.push_back(petition.claims[*claim]);
    }
  }
  return claims;
}

void Waitlist::mark(Gauge& gauge) {
  if (!std::exchange(gauge.dirty, true)) dirty_.push_back(&gauge);
}

void Waitlist::note_change(const Tally& tally) {
  for (auto it = gauges_.lower_bound({tally.id.key(), {}, 0, false});
       it != gauges_.end() && it->second.rule.tally == &tally; ++it) {
    mark(it->second);
  }
}

void Waitlist::close(Ticket& ticket) {
  if (!std::exchange(ticket.closing, true)) closing_.push_back(&ticket);
}

std::optional<JobKey> Waitlist::take_back() {
  auto& ticket = *closing_.front();
  if (ticket.offered.empty() || !blocker(ticket)) {
    ticket.closing = false;
    closing_.pop_front();
    return std::nullopt;
  }
  const auto job = *ticket.offered.begin();
  leave(job, false);
  return job;
}

Waitlist::Ticket* Waitlist::best_passing(const Gauge& gauge, double level) const {
  const Head* best = nullptr;
  auto alike = gauge.waiting.lower_bound(level);
  for (int count = 0; count < kNeedsCompared && alike != gauge.waiting.end(); ++count, ++alike) {
    if (best == nullptr || *alike->second.begin() < *best) best = &*alike->second.begin();
  }
  return best != nullptr ? std::get<Ticket*>(*best) : nullptr;
}

// If another limit blocks the ticket, it goes to wait there instead.
std::optional<JobKey> Waitlist::release(Ticket& ticket) {
  if (const auto claim = blocker(ticket)) {
    file(ticket, *claim);
    return std::nullopt;
  }
  const auto job = ticket.parked.begin()->job;
  leave(job, ticket.petition.for_accrual);
  return job;
}

// The gauge stays the first of the dirty ones until nothing is left to do for it.
std::optional<JobKey> Waitlist::settle(Gauge& gauge) {
  const double level = readings_.level(gauge.rule);
  if (std::exchange(gauge.last_ends, gauge.rule.tally->ends) != gauge.rule.tally->ends) unstall(gauge);
  if (level < gauge.last_level) end_rationing(gauge);
  if (level < std::exchange(gauge.last_level, level) && !gauge.waiting.empty()) {
    gauge.gained = true;
    add_credit(kCreditPerGain);
  }
  for (auto it = gauge.open.begin(); it != gauge.open.end() && std::get<double>(*it) < level; ++it) {
    close(*std::get<Ticket*>(*it));
  }
  if (!closing_.empty()) return std::nullopt;
  if (auto* ticket = best_passing(gauge, level)) {
    // After a gain the first in line gets its chance, even if those on offer could use all the room.
    const auto& claim = ticket->petition.claims[ticket->waits_for];
    if (gauge.gained || gauge.open.empty() || level + gauge.on_offer + claim.need <= claim.rule->cap) {
      const auto job = release(*ticket);
      gauge.gained = gauge.gained && !job;
      return job;
    }
    if (!std::exchange(gauge.roomy, true)) roomy_.push_back(&gauge);
  }
  gauge.gained = gauge.dirty = false;
  dirty_.pop_front();
  return std::nullopt;
}

void Waitlist::tick() {
  const bool all = std::exchange(next_tick_, kForever) == 0;
  for (auto& [key, gauge] : gauges_) {
    const bool was_stalling = !gauge.stalled.empty();
    unstall(gauge);
    if (gauge.open.empty() && gauge.waiting.empty()) continue;
    if (gauge.rule.changes_with_time()) next_tick_ = now_ + kTick;
    if (all || was_stalling || gauge.rule.changes_with_time()) mark(gauge);
  }
}

void Waitlist::sweep() {
  auto it = tickets_.lower_bound(*sweep_from_);
  for (int count = 0; count < kTicketsPerSweep && it != tickets_.end(); ++count) {
    auto& ticket = it->second;
    file(ticket, ticket.waits_for);
    const bool unused =
        ticket.parked.empty() && ticket.offered.empty() && !ticket.stalled_by && !ticket.closing && !ticket.rationed;
    it = unused ? tickets_.erase(it) : std::next(it);
  }
  sweep_from_ = it != tickets_.end() ? std::optional(it->first) : std::nullopt;
}

bool Waitlist::has_work() const { return sweep_from_ || next_tick_ <= now_ || !closing_.empty() || !dirty_.empty(); }

std::optional<JobKey> Waitlist::work() {
  if (sweep_from_ || next_tick_ <= now_) {
    sweep_from_ ? sweep() : tick();
    return std::nullopt;
  }
  return !closing_.empty() ? take_back() : settle(*dirty_.front());
}

std::optional<JobKey> Waitlist::spare_work() {
  auto* gauge = roomy_.front();
  roomy_.pop_front();
  auto* ticket = best_passing(*gauge, readings_.level(gauge->rule));
  gauge->roomy = ticket != nullptr;
  if (ticket == nullptr) return std::nullopt;
  roomy_.push_back(gauge);
  add_credit(-1);
  return release(*ticket);
}

double Waitlist::credit() const {
  return std::min(credit_ + kCreditPerSecond * static_cast<double>(std::max<Seconds>(now_ - credit_time_, 0)),
                  kMostCredit);
}

void Waitlist::add_credit(double amount) {
  credit_ = credit() + amount;
  credit_time_ = now_;
}

Instant Waitlist::next_wake_time() const { return roomy_.empty() ? next_tick_ : std::min(next_tick_, now_ + 1); }

}  // namespace sluice::accounting
