#include "scheduler/partition_queue.h"

#include <iterator>
#include <utility>

#include "scheduler/treap.h"

namespace sluice::scheduler {
namespace {

// A listing asks for the work ahead of every job, so each answer may search only so many trees.
constexpr std::size_t kFewGroups = 8;

double work_in(const Entry* tree) { return tree != nullptr ? tree->subtree_work : 0; }

void sum_work(Entry& entry) {
  entry.subtree_work = static_cast<float>(work_in(entry.in_lane.left) + entry.work() + work_in(entry.in_lane.right));
}

using LaneTree = Treap<&Entry::in_lane, sum_work>;

const Entry* outermost(const Entry* tree, Entry* Branches::* side) {
  while (tree->in_lane.*side != nullptr) tree = tree->in_lane.*side;
  return tree;
}

const Entry* first_from(const Entry* tree, const Rank& from) {
  const Entry* found = nullptr;
  while (tree != nullptr) {
    const bool too_early = tree->rank < from;
    if (!too_early) found = tree;
    tree = too_early ? tree->in_lane.right : tree->in_lane.left;
  }
  return found;
}

double work_ahead_in(const Entry* tree, const Rank& rank) {
  double work = 0;
  while (tree != nullptr) {
    const bool is_ahead = tree->rank < rank;
    if (is_ahead) work += work_in(tree->in_lane.left) + tree->work();
    tree = is_ahead ? tree->in_lane.right : tree->in_lane.left;
  }
  return work;
}

}  // namespace

void PartitionQueue::insert(Entry& entry) {
  summed_ = false;
  auto& group = groups_[entry.rank.cohort];
  group.root = LaneTree::with(group.root, entry);
  if (group.tail == nullptr || group.tail->rank < entry.rank) group.tail = &entry;
  if (group.head != nullptr && group.head->rank < entry.rank) return;
  if (group.head != nullptr) order_of(group).erase(&group);
  group.head = &entry;
  order_of(group).insert(&group);
}

void PartitionQueue::erase(const Entry& entry) {
  summed_ = false;
  auto& group = groups_.at(entry.rank.cohort);
  group.root = LaneTree::without(group.root, entry);
  if (group.root != nullptr && group.tail == &entry) group.tail = outermost(group.root, &Branches::right);
  if (group.head != &entry) return;
  auto place = order_of(group).extract(&group);
  if (group.root == nullptr) {
    groups_.erase(entry.rank.cohort);
    return;
  }
  group.head = outermost(group.root, &Branches::left);
  order_of(group).insert(std::move(place));
}

void PartitionQueue::lift(const Cohort* cohort) {
  if (const auto found = groups_.find(cohort); found != groups_.end()) order_of(found->second).erase(&found->second);
}

void PartitionQueue::put_back(const Cohort* cohort) {
  summed_ = false;
  if (const auto found = groups_.find(cohort); found != groups_.end()) order_of(found->second).insert(&found->second);
}

const Entry* PartitionQueue::first(const std::optional<Rank>& from) const {
  const Entry* best = nullptr;
  for (const auto& order : by_pace_) {
    for (const auto* group : order) {
      if (best != nullptr && best->rank < group->head->rank) break;
      if (from && group->tail->rank < *from) continue;
      const auto* found = from && group->head->rank < *from ? first_from(group->root, *from) : group->head;
      if (best == nullptr || found->rank < best->rank) best = found;
    }
  }
  return best;
}

double PartitionQueue::work_ahead(const Rank& rank) const {
  if (groups_.size() > kFewGroups) return rough_work_ahead(rank);
  double work = 0;
  for (const auto& order : by_pace_) {
    for (const auto* group : order) work += work_ahead_in(group->root, rank);
  }
  return work;
}

double PartitionQueue::rough_work_ahead(const Rank& rank) const {
  const bool outdated = !std::exchange(summed_, true);
  double work = 0;
  for (const auto& order : by_pace_) {
    double sum = 0;
    for (auto it = order.begin(); outdated && it != order.end(); ++it) {
      (*it)->work_before = std::exchange(sum, sum + work_in((*it)->root));
    }
    const auto behind = order.lower_bound(rank);
    if (behind != order.begin()) work += (*std::prev(behind))->work_before + work_in((*std::prev(behind))->root);
  }
  const auto own = groups_.find(rank.cohort);
  if (own == groups_.end() || !(own->second.head->rank < rank)) return work;
  return work - work_in(own->second.root) + work_ahead_in(own->second.root, rank);
}

}  // namespace sluice::scheduler
