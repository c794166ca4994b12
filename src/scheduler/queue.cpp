#include "scheduler/queue.h"

#include <algorithm>
#include <utility>

#include "scheduler/treap.h"

namespace sluice::scheduler {
namespace {

void find_floor(Entry& entry) {
  auto& floor = entry.subtree = entry.size();
  for (const auto* child : {entry.in_line.left, entry.in_line.right}) {
    if (child == nullptr) continue;
    floor = {std::min(floor.memory, child->subtree.memory), std::min(floor.duration, child->subtree.duration),
             floor.users | child->subtree.users};
  }
}

double work_in(const Entry* tree) { return tree != nullptr ? tree->subtree_work : 0; }

void sum_work(Entry& entry) {
  entry.subtree_work = work_in(entry.in_lane.left) + entry.work() + work_in(entry.in_lane.right);
}

using LineTree = Treap<&Entry::in_line, find_floor>;
using LaneTree = Treap<&Entry::in_lane, sum_work>;

const Entry* first_in(const Entry* tree, const Rank& from, std::span<const Misfit> misfits) {
  const auto ruled_out = [&](const Floor& floor) {
    return std::ranges::any_of(misfits, [&](const Misfit& misfit) { return misfit.rules_out(floor); });
  };
  for (; tree != nullptr && !ruled_out(tree->subtree); tree = tree->in_line.right) {
    if (tree->rank < from) continue;
    if (const auto* found = first_in(tree->in_line.left, from, misfits)) return found;
    if (!ruled_out(tree->size())) return tree;
  }
  return nullptr;
}

}  // namespace

Floor Entry::size() const { return {request.demand.memory, request.shortest, user_bit(job->user)}; }

double Entry::work() const {
  return shape().part_of_partition * static_cast<double>(std::min(request.shortest, kYear)) * job->copies;
}

const Entry& EntryTree::front() const {
  const auto* entry = root_;
  while (entry->in_line.left != nullptr) entry = entry->in_line.left;
  return *entry;
}

void EntryTree::insert(Entry& entry) { root_ = LineTree::with(root_, entry); }

void EntryTree::erase(const Entry& entry) { root_ = LineTree::without(root_, entry); }

const Entry* EntryTree::shortest(Rank from, std::vector<Misfit> misfits, Seconds limit) const {
  const Entry* best = nullptr;
  misfits.push_back({.duration = limit});
  // A queue in which every job is shorter than the last must not cost its length.
  for (int round = 0; round < 64; ++round) {
    const auto* shorter = first(from, misfits);
    if (shorter == nullptr) break;
    best = shorter;
    from = best->rank;
    misfits.back().duration = best->request.shortest;
  }
  return best;
}

void PartitionQueue::insert(Entry& entry) {
  auto*& root = cohorts_[entry.rank.cohort()];
  root = LaneTree::with(root, entry);
}

void PartitionQueue::erase(const Entry& entry) {
  auto*& root = cohorts_[entry.rank.cohort()];
  root = LaneTree::without(root, entry);
}

const Entry* PartitionQueue::first(const std::optional<Rank>& from) const {
  const Entry* best = nullptr;
  for (const auto* tree : cohorts_) {
    const Entry* found = nullptr;
    while (tree != nullptr) {
      const bool too_early = from && tree->rank < *from;
      if (!too_early) found = tree;
      tree = too_early ? tree->in_lane.right : tree->in_lane.left;
    }
    if (found != nullptr && (best == nullptr || found->rank < best->rank)) best = found;
  }
  return best;
}

double PartitionQueue::work_ahead(const Rank& rank) const {
  double work = 0;
  for (const auto* tree : cohorts_) {
    while (tree != nullptr) {
      const bool is_ahead = tree->rank < rank;
      if (is_ahead) work += work_in(tree->in_lane.left) + tree->work();
      tree = is_ahead ? tree->in_lane.right : tree->in_lane.left;
    }
  }
  return work;
}

const Entry* EntryTree::first(const Rank& from, std::span<const Misfit> misfits) const {
  return first_in(root_, from, misfits);
}

}  // namespace sluice::scheduler
