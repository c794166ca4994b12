#include "core/usage.h"

#include <algorithm>

#include "core/policy.h"

namespace sluice::core {
namespace {

using accounting::Holder;

// The shares of more are updated at most once a second, lest a stream of changes hold up starts.
constexpr std::size_t kFewAssociations = 4096;

void outdate_shares(State& state) {
  auto& policy = *state.policy;
  const bool is_cheap = state.directory.associations().size() <= kFewAssociations;
  policy.shares_due = std::min(policy.shares_due, is_cheap ? 0 : policy.shares_updated + 1);
}

// Returns whether any association that has a tally has moved.
bool follow_moves(accounting::Meter& meter, const AccountRecords& changed) {
  std::vector<const Association*> moved;
  for (const auto& association : changed.associations) {
    const auto* tally = meter.find({Holder::Association, association->id});
    if (tally != nullptr && tally->parent != nullptr && tally->parent->id.id != association->parent)
      moved.push_back(association.get());
  }
  // All are taken out first, since the tree may have a circle halfway.
  for (const auto* one : moved) meter.move(meter.tally({Holder::Association, one->id}), nullptr);
  for (const auto* one : moved)
    meter.move(meter.tally({Holder::Association, one->id}), &meter.tally({Holder::Association, one->parent}));
  return !moved.empty();
}

void clear_below(State& state, AssociationId account) {
  auto& meter = state.policy->books.meter;
  for (const auto child : state.directory.children(account)) {
    if (meter.find({Holder::Association, child}) == nullptr) continue;
    clear_below(state, child);
    meter.set_used(meter.tally({Holder::Association, child}), 0);
  }
}

}  // namespace

void follow_directory(State& state, const AccountRecords& changed) {
  if (changed.associations.empty() && changed.qos.empty()) return;
  auto& policy = *state.policy;
  auto& meter = policy.books.meter;
  if (follow_moves(meter, changed) || !changed.qos.empty()) policy.books.recount();
  for (const auto& qos : changed.qos) {
    auto& tally = meter.tally({Holder::Qos, 0, qos->id});
    meter.mark_unsaved(tally);
    tally.decays = !qos->has(QosFlag::NoDecay);
  }
  bool is_in_use = !changed.qos.empty();
  policy.affects_all |= changed.associations.size() > kFewAssociations;
  for (const auto& association : changed.associations) {
    is_in_use = is_in_use || meter.find({Holder::Association, association->id}) != nullptr;
    if (!policy.affects_all && !association->user.empty())
      policy.affected_names.insert(summary_hash(association->user));
  }
  if (is_in_use) policy.next_to_compare.emplace();
  policy.next_to_review = JobKey::None;
  outdate_shares(state);
  policy.affects_all |= find_top_priorities(state);
  // The scheduler has worked out who gives way, and jobs may wait for a partition's QOS to exist.
  const auto has_qos = [&](const PartitionConfig& partition) {
    return std::ranges::any_of(changed.qos, [&](const auto& qos) { return iequals(qos->name, partition.qos); });
  };
  state.config_outdated |= !changed.qos.empty() && (state.config->preemption.enabled() ||
                                                    std::ranges::any_of(state.config->partitions, has_qos));
}

void set_usage(State& state, Holder holder, std::uint32_t id, double billing_seconds) {
  auto& meter = state.policy->books.meter;
  if (holder == Holder::Association) clear_below(state, id);
  meter.set_used(holder == Holder::Qos ? meter.tally({holder, 0, id}) : meter.tally({holder, id}), billing_seconds);
  state.policy->waitlist.note_change_of_all();
  outdate_shares(state);
}

void add_past_usage(State& state, const JobRecord& finished) {
  state.policy->books.add_past_usage(finished);
  outdate_shares(state);
}

void save_usage(State& state, Batch& batch) { state.policy->books.meter.save_into(batch.usage); }

}  // namespace sluice::core
