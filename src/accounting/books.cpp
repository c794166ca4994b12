#include "accounting/books.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/job_tres.h"

namespace sluice::accounting {
namespace {

// The billing TRES is a whole number. Fair share counts its fraction too, unless the weights have changed since.
double exact_billing(const ClusterConfig& config, const JobRecord& job, double recorded) {
  const auto* partition = find_partition(config, job.allocation.partition);
  if (partition == nullptr || partition->billing_weights.empty()) return recorded;
  const double exact = billing_of(config, *partition, tres_of(job.allocation));
  return std::abs(exact - recorded) < 1 ? exact : recorded;
}

std::uint64_t digest_of(const JobRecord& job) {
  std::size_t digest = job.allocation.shares.size();
  for (const auto& [tres, count] : job.allocated_tres) {
    boost::hash_combine(digest, tres.name);
    boost::hash_combine(digest, count);
  }
  return digest;
}

}  // namespace

AssociationId account_of(const Directory& directory, AssociationId association) {
  const auto* own = directory.association(association);
  return own != nullptr ? own->parent : 0;
}

std::vector<Tally*> Books::tallies_of(const RouteKey& key) {
  const auto& [association, own_qos, user, partitions] = key;
  std::vector<Tally*> tallies;
  for (auto* tally = association != 0 ? &meter.tally({Holder::Association, association}) : nullptr; tally != nullptr;
       tally = tally->parent) {
    tallies.push_back(tally);
  }
  const auto add_qos = [&](QosId qos) {
    auto* whole = &meter.tally({Holder::Qos, 0, qos});
    if (std::ranges::count(tallies, whole) != 0) return;
    tallies.insert(tallies.end(), {whole, &meter.tally({Holder::UserInQos, user, qos}),
                                   &meter.tally({Holder::AccountInQos, account_of(directory_, association), qos})});
  };
  if (own_qos != 0) add_qos(own_qos);
  for (const auto name : split(partitions)) {
    const auto* partition = find_partition(config_, name);
    if (partition == nullptr || partition->qos.empty()) continue;
    if (const auto* qos = directory_.find_qos(partition->qos)) add_qos(qos->id);
  }
  return tallies;
}

Books::Route& Books::route_of(const JobRecord& job) {
  const auto& partitions = job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition;
  const auto key = std::tie(job.association, job.qos, job.owner.uid, partitions);
  if (last_route_ == nullptr || last_route_->first != key) {
    const auto [place, is_new] = routes_.try_emplace(key);
    if (is_new) place->second.tallies = tallies_of(place->first);
    last_route_ = &*place;
  }
  return last_route_->second;
}

void Books::touch(Tally& tally) {
  if (tally.watched && !std::exchange(tally.changed, true)) changed_.push_back(&tally);
}

std::vector<Tally*> Books::take_changed() {
  for (auto* tally : changed_) tally->changed = false;
  return std::exchange(changed_, {});
}

void Books::count(const Route& route, std::int64_t submitted, std::int64_t accruing) {
  for (auto* tally : route.tallies) {
    tally->submitted += submitted;
    tally->accruing += accruing;
    if (accruing != 0) touch(*tally);
  }
}

void Books::note(const JobRecord& job, bool present) {
  const bool is_queued = !is_over(job.state) || (job.requeue_when_clear && !job.completing.empty());
  if (!is_queued && (!present || !charges_.contains(job.key))) return;
  auto& route = route_of(job);
  if (is_queued) {
    const std::int64_t tasks = (present ? 1 : -1) * std::int64_t{job.array ? job.array->tasks.size() : 1};
    const auto accruing = job.state == JobState::Pending && job.accrual_granted.value_or(0) != 0 ? tasks : 0;
    route.submitted += tasks;
    route.accruing += accruing;
    count(route, tasks, accruing);
  }
  if (present && job.state != JobState::Pending) update_charge(job, route);
}

Books::Charge Books::charge_of(const JobRecord& job, Route& route) {
  const auto* qos = directory_.qos(job.qos);
  Charge charge{.route = &route,
                .factor = qos != nullptr ? qos->usage_factor : 1,
                .is_running = job.state == JobState::Running,
                .end_time = job.end_time,
                .digest = digest_of(job)};
  const auto since = charge.is_running ? now_ : job.suspend_time;
  charge.booked_until = std::min(job.end_time - since, kLongestBooking) + (charge.is_running ? now_ - origin_ : 0);
  const auto held = tres_held(job);
  charge.amounts.reserve(kFirstTresSlot + held.size());
  const auto billing = static_cast<double>(amount_in(held, {TresType::Billing}));
  charge.amounts.emplace_back(kBillingSlot, exact_billing(config_, job, billing));
  charge.amounts.emplace_back(kWallSlot, 1);
  for (const auto& [tres, count] : held) charge.amounts.emplace_back(meter.slot_of(tres), count);
  charge.nodes.reserve(job.allocation.shares.size());
  for (const auto& share : job.allocation.shares) charge.nodes.push_back(node_hash(share));
  return charge;
}

void Books::apply(const Charge& charge, int sign) {
  for (auto* tally : charge.route->tallies) {
    sign < 0 ? meter.mark_unsaved(*tally) : meter.bring_up_to_date(*tally);
    touch(*tally);
    tally->running += sign;
    tally->ends += sign < 0 ? 1 : 0;
    for (const auto& [slot, amount] : charge.amounts) {
      auto& flow = tally->grow_to(slot);
      flow.held += sign * amount;
      flow.rate += charge.is_running ? sign * amount * charge.factor : 0;
      flow.booked += sign * amount * charge.factor * static_cast<double>(charge.booked_until);
      // No rounding error outlives the jobs.
      if (tally->running == 0 || flow.held <= 0) flow = {.used = flow.used};
    }
    if (!counts_nodes_) continue;
    for (const auto node : charge.nodes) {
      if ((tally->nodes[node] += sign) == 0) tally->nodes.erase(node);
    }
  }
}

void Books::add_usage(const Charge& charge, Instant from, Instant until, double sign, bool only_unstored) {
  if (until <= from) return;
  for (auto* tally : charge.route->tallies) {
    if (!tally->is_stored()) continue;
    meter.bring_up_to_date(*tally);
    const auto begin = only_unstored ? std::max(from, tally->stored_as_of) : from;
    const double seconds = sign * charge.factor * meter.worth(*tally, begin, until);
    for (const auto& [slot, amount] : charge.amounts) {
      auto& used = tally->grow_to(slot).used;
      used = std::max(used + seconds * amount, 0.0);
    }
  }
}

void Books::update_charge(const JobRecord& job, Route& route) {
  const auto running_since = std::max(job.start_time, job.suspend_time);
  const auto found = charges_.find(job.key);
  const bool is_new = found == charges_.end();
  if (!is_new) {
    const auto& old = found->second;
    if (is_active(job.state) && old.is_running == (job.state == JobState::Running) && old.route == &route &&
        old.end_time == job.end_time && old.digest == digest_of(job)) {
      return;
    }
    apply(old, -1);
    // Its node may have seen it end long ago.
    if (old.is_running && is_over(job.state)) add_usage(old, std::max(job.end_time, running_since), now_, -1);
    charges_.erase(found);
  }
  if (!is_active(job.state)) return;
  const auto& charge = charges_[job.key] = charge_of(job, route);
  apply(charge, 1);
  if (is_new && charge.is_running) add_usage(charge, running_since, now_, 1, true);
  if (is_new) return;
  for (auto* tally : route.tallies) meter.mark_unsaved(*tally);
}

void Books::add_past_usage(const JobRecord& job) {
  if (job.start_time == 0 || !is_over(job.state)) return;
  settle(job, job.start_time + job.suspended_for, job.end_time, 1);
}

void Books::refund(const JobRecord& job, Instant from, Instant until) { settle(job, from, until, -1); }

void Books::settle(const JobRecord& job, Instant from, Instant until, double sign) {
  const auto charge = charge_of(job, route_of(job));
  add_usage(charge, from, std::min(until, now_), sign);
  for (auto* tally : charge.route->tallies) {
    meter.mark_unsaved(*tally);
    touch(*tally);
  }
}

void Books::recount() {
  std::unordered_map<Route*, std::vector<Tally*>> changes;
  for (auto& [key, route] : routes_) {
    if (auto tallies = tallies_of(key); tallies != route.tallies) changes.emplace(&route, std::move(tallies));
  }
  if (changes.empty()) return;
  // NOLINTBEGIN(bugprone-nondeterministic-pointer-iteration-order): the order changes no sum.
  const auto apply_all = [&](int sign) {
    for (const auto& [job, charge] : charges_) {
      if (changes.contains(charge.route)) apply(charge, sign);
    }
    for (const auto& [route, tallies] : changes) count(*route, sign * route->submitted, sign * route->accruing);
  };
  apply_all(-1);
  for (auto& [route, tallies] : changes) {
    for (auto* tally : tallies) meter.mark_unsaved(*tally);
    route->tallies = std::move(tallies);
  }
  // NOLINTEND(bugprone-nondeterministic-pointer-iteration-order)
  apply_all(1);
}

void Books::count_nodes() {
  if (std::exchange(counts_nodes_, true)) return;
  for (const auto& [job, charge] : charges_) {
    for (auto* tally : charge.route->tallies) {
      for (const auto node : charge.nodes) ++tally->nodes[node];
    }
  }
}

double Books::booked(const Tally& tally, Slot slot) const {
  const auto flow = tally.flow(slot);
  return std::max(flow.booked - flow.rate * static_cast<double>(now_ - origin_), 0.0);
}

}  // namespace sluice::accounting
