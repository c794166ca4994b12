#include "scheduler/plan.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

constexpr std::uint32_t kDepthPerArray = 20;
// Jobs that can get no promise, as their nodes are down, use up only this larger allowance.
constexpr std::uint32_t kMaxPassedOver = 10'000;
// In units of Placer::work(): a plan that cost no more is always made anew, and each event and each second pay
// so much towards it. Paying more brings promised starts forward sooner, and costs throughput on large clusters.
constexpr std::uint64_t kCheapPlan = 1000;
constexpr std::uint64_t kPaidPerEvent = 100;
constexpr std::uint64_t kPaidPerSecond = 2000;
// On a large cluster one event moves little, so a dear plan also waits for an event for so many nodes, or for so long.
constexpr std::uint32_t kNodesPerEvent = 32;
constexpr Seconds kLongestLag = 300;
// A promise is brought forward again once the nodes that it was offered have paid for the last time.
constexpr std::uint64_t kPaidPerNode = 16;
// Bounds the search for a taker, where many jobs could use a node and none would begin sooner for it.
constexpr std::uint32_t kRepairsPerEvent = 4;
constexpr std::uint32_t kOffersPerPasser = 4096;

}  // namespace

Plan::Plan(Ledger& ledger, Placer& placer, Agenda& agenda)
    : ledger_(ledger),
      placer_(placer),
      job_placer_(ledger, placer),
      agenda_(agenda),
      depth_(ledger.inventory().config().scheduling.backfill_depth),
      partitions_(ledger.inventory().config().partitions.size() * kLanesPerPartition) {}

void Plan::rewind_to(const Entry& entry) {
  auto& next = partitions_[entry.lane()].next;
  if (next) next = std::min(*next, entry.rank);
}

void Plan::add(Entry& entry) {
  partitions_[entry.lane()].queue.insert(entry);
  rewind_to(entry);
  if (furthest_ && entry.rank < *furthest_) outdate();
}

void Plan::recount(Entry& entry) {
  auto& queue = partitions_[entry.lane()].queue;
  queue.erase(entry);
  queue.insert(entry);
}

void Plan::remove(const Entry& entry) { partitions_[entry.lane()].queue.erase(entry); }

void Plan::withdraw(const Promise& promise) {
  for (const auto node : promise.nodes) {
    ledger_.remove_promises(node, &promise.rank);
    if (!ledger_.is_full(node)) agenda_.room_gained(node);
  }
  agenda_.licenses_gained(ledger_.licenses().remove_promises(&promise.rank));
  if (!ledger_.inventory().config().scheduling.backfill) agenda_.reconsider_all();
}

void Plan::revoke(JobKey job) {
  const auto found = promises_.find(job);
  if (found == promises_.end()) return;
  const auto& promise = found->second;
  withdraw(promise);
  auto& partition = partitions_[promise.lane];
  partition.promises -= promise.copies;
  if (const auto* entry = partition.queue.first(promise.rank); entry != nullptr && entry->rank == promise.rank)
    rewind_to(*entry);
  std::erase(gatherers_, &promise);
  promises_.erase(found);
  outdate();
}

void Plan::leave_out(JobKey job) {
  left_out_.insert(job);
  revoke(job);
  outdate();
}

void Plan::take_back(const Entry& entry) {
  left_out_.erase(entry.rank.job);
  rewind_to(entry);
  outdate();
}

void Plan::outdate() {
  if (!furthest_) return;
  outdated_ = true;
  ++changes_;
  repairs_left_ = kRepairsPerEvent;
  if (!precedents_.empty()) precedents_ = {};
}

void Plan::discard() {
  if (!furthest_) return;
  for (const auto& [job, promise] : promises_) withdraw(promise);
  promises_.clear();
  gatherers_.clear();
  precedents_ = {};
  for (auto& partition : partitions_) partition = {std::move(partition.queue)};
  furthest_.reset();
  first_begin_ = kNever;
  cost_ = changes_ = 0;
  outdated_ = false;
}

void Plan::refresh(Instant now) {
  ledger_.set_time(now);
  if (now >= first_begin_) {
    // The promise that set it may have been kept long ago.
    first_begin_ = kNever;
    for (const auto& [job, promise] : promises_) first_begin_ = std::min(first_begin_, promise.begin);
  }
  if (now >= first_begin_ || (outdated_ && is_worth_making_anew(now))) discard();
}

bool Plan::is_worth_making_anew(Instant now) const {
  if (cost_ <= kCheapPlan) return true;
  const auto age = std::max<Seconds>(now - made_at_, 0);
  const bool is_paid = cost_ <= kCheapPlan + changes_ * kPaidPerEvent + age * kPaidPerSecond;
  return is_paid && (changes_ >= ledger_.inventory().size() / kNodesPerEvent || age >= kLongestLag);
}

bool Plan::could_run(const Entry& entry) {
  const auto fits = [&](const Request& request) {
    const auto& shape = *request.demand.shape;
    if (std::exchange(shape.usable_version, usable_version_) != usable_version_) shape.fits_usable = {};
    return shape.fits_usable.holds(request.demand.memory,
                                   [&] { return placer_.find(request.demand, {View::Basis::Usable}).has_value(); });
  };
  return fits(entry.request) && std::ranges::all_of(entry.job->companions(), [&](const Companion& companion) {
           return std::ranges::any_of(companion.choices, fits);
         });
}

std::optional<PlacedJob> Plan::earliest(const Entry& entry, Instant now) {
  const auto& shape = entry.request.demand.shape;
  Precedent latest{entry.rank, {entry.size().memory, entry.size().duration}, now + 1};
  if (const auto found = precedents_.find(shape); found != precedents_.end()) {
    const auto& precedent = found->second;
    if (precedent.rank <= entry.rank && precedent.size.rules_out(entry.size())) {
      latest.begin = std::max(latest.begin, precedent.begin);
      latest.size.except_users = precedent.size.except_users;
    }
  }
  placer_.take_shortfall();
  auto placed = job_placer_.place_earliest(entry, latest.begin);
  if (placed && placed->size() == 1) {
    latest.begin = placed->front().fit.begin;
    latest.size.except_users |= placer_.take_shortfall().reserved_for;
    precedents_[shape] = latest;
  }
  return placed;
}

void Plan::make(Promise& promise, PlacedJob placed, Instant now) {
  const auto& entry = *promise.entry;
  auto& partition = partitions_[promise.lane];
  const auto& leader = placed.front().fit;
  promise = {.rank = entry.rank,
             .entry = &entry,
             .lane = promise.lane,
             .begin = leader.begin,
             .leading_nodes = leader.pieces.size(),
             .least = *std::ranges::min_element(leader.pieces, {}, &Piece::tasks),
             .made_in = changes_};
  first_begin_ = std::min(first_begin_, promise.begin);
  const auto copies = std::min({entry.job->copies, kDepthPerArray, depth_});
  for (std::optional copy = std::move(placed); copy;) {
    partition.last_begin = std::max(partition.last_begin, copy->front().fit.begin);
    for (const auto& component : *copy) {
      job_placer_.promise(component, entry.rank.job, entry.job->user, promise.rank);
      for (const auto& piece : component.fit.pieces) promise.nodes.push_back(piece.node);
      promise.nodes.insert(promise.nodes.end(), component.fit.fenced.begin(), component.fit.fenced.end());
    }
    copy = ++promise.copies < copies ? earliest(entry, now) : std::nullopt;
  }
  partition.promises += promise.copies;
}

void Plan::plan_for(const Entry& entry, Instant now) {
  ++searches_;
  auto& partition = partitions_[entry.lane()];
  const auto job = entry.rank.job;
  if (promises_.contains(job) || left_out_.contains(job)) return;
  auto placed = entry.job->gets_promises && could_run(entry) ? earliest(entry, now) : std::nullopt;
  if (!placed) {
    ++partition.passed_over;
    return;
  }
  const bool gathers = placed->front().fit.pieces.size() > 1 && placed->front().fit.promises_nodes;
  auto& promise = promises_[job] = {.entry = &entry, .lane = entry.lane()};
  make(promise, std::move(*placed), now);
  if (gathers) gatherers_.insert(std::ranges::upper_bound(gatherers_, promise.rank, {}, &Promise::rank), &promise);
  if (partition.furthest && entry.rank < *partition.furthest) return;
  partition.last_promised = entry.rank;
  partition.last_work = entry.work() * (promise.copies - 1) / entry.job->copies;
}

// The promise is made anew. While that is too dear, the node is only added to it, if it took the last one.
bool Plan::offer(Promise& promise, Position node, Instant now) {
  const auto& entry = *promise.entry;
  if (!entry.shape().may_use(node) || ledger_.has_promise(node, &promise.rank)) return false;
  PlacedComponent kept{.request = &entry.request, .time_limit = entry.request.shortest, .fit = {promise.begin}};
  auto& piece = kept.fit.pieces.emplace_back(promise.least);
  piece.node = node;
  auto view = job_placer_.present(entry, now);
  if (entry.shape().terms) view = on_terms(ledger_, *entry.shape().terms, view);
  if (!placer_.refit(entry.request.demand, view, piece)) return false;
  if (promise.unpaid > kPaidPerNode) {
    promise.unpaid -= kPaidPerNode;
    if (!promise.wanted_last) return false;
    job_placer_.promise(kept, entry.rank.job, entry.job->user, promise.rank);
    promise.nodes.push_back(node);
    return true;
  }
  --repairs_left_;
  const auto work_before = placer_.work();
  withdraw(promise);
  partitions_[promise.lane].promises -= std::exchange(promise.copies, 0);
  promise.nodes.clear();
  precedents_.clear();
  auto placed = earliest(entry, now);
  if (!placed) {
    revoke(entry.rank.job);
    return true;
  }
  make(promise, std::move(*placed), now);
  promise.unpaid = placer_.work() - work_before;
  promise.wanted_last = ledger_.has_promise(node, &promise.rank);
  return true;
}

bool Plan::defend(const Entry& passer, const PlacedJob& placed, Instant now) {
  if (!outdated_) return false;
  std::uint32_t offers = 0;
  for (const auto& component : placed) {
    for (const auto& piece : component.fit.pieces) {
      const auto free_cpus = ledger_.free_now(piece.node).cpus.count();
      for (auto* promise : gatherers_) {
        if (repairs_left_ == 0 || ++offers > kOffersPerPasser) return false;
        if (promise->rank >= passer.rank) break;
        if (promise->made_in == changes_ || promise->rank.job == passer.rank.job) continue;
        if (promise->least.portion.cpus.count() <= free_cpus && offer(*promise, piece.node, now)) return true;
      }
    }
  }
  return false;
}

const Entry* Plan::next_to_plan(const Partition& partition) const {
  const bool has_space = partition.promises < depth_ && partition.passed_over < kMaxPassedOver;
  // A listing asks this for every job, and the search may visit every cohort.
  if (!has_space && partition.furthest < partition.next) return nullptr;
  const auto* entry = partition.queue.first(partition.next);
  if (entry == nullptr) return nullptr;
  return has_space || (partition.furthest && entry->rank <= *partition.furthest) ? entry : nullptr;
}

Plan::Progress Plan::extend(const Rank& rank, Instant now, std::uint64_t work_limit) {
  for (auto progress = Progress::Unchanged;; progress = Progress::Extended) {
    const Entry* first = nullptr;
    for (const auto& partition : partitions_) {
      const auto* entry = next_to_plan(partition);
      if (entry != nullptr && entry->rank < (first != nullptr ? first->rank : rank)) first = entry;
    }
    if (first == nullptr) return progress;
    if (placer_.work() >= work_limit) return Progress::OutOfWork;
    if (!furthest_) made_at_ = now;
    const auto work_before = placer_.work();
    plan_for(*first, now);
    // What is planned later only takes the place of promises that have been kept.
    if (now == made_at_) cost_ += placer_.work() - work_before + 1;
    auto& partition = partitions_[first->lane()];
    partition.next = first->rank.successor();
    partition.furthest = std::max(first->rank, partition.furthest.value_or(first->rank));
    furthest_ = std::max(first->rank, furthest_.value_or(first->rank));
  }
}

const Plan::Promise* Plan::promise_of(JobKey job) const {
  const auto found = promises_.find(job);
  return found == promises_.end() ? nullptr : &found->second;
}

Instant Plan::forecast(const Entry& entry) const {
  const auto& partition = partitions_[entry.lane()];
  if (partition.last_begin == 0 || partition.last_begin >= kForever || entry.rank <= *partition.furthest) return 0;
  const auto& queue = partition.queue;
  const auto work = queue.work_ahead(entry.rank) - queue.work_ahead(partition.last_promised) - partition.last_work;
  return work < kYear ? partition.last_begin + std::llround(std::max(work, 0.0)) : 0;
}

bool Plan::has_promise_ahead(const Entry& entry) const {
  return std::ranges::any_of(promises_, [&](const auto& item) {
    const auto& [job, promise] = item;
    return job != entry.rank.job && promise.lane == entry.lane() && promise.rank < entry.rank;
  });
}

}  // namespace sluice::scheduler
