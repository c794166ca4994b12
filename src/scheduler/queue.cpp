#include "scheduler/queue.h"

#include <algorithm>
#include <utility>

namespace sluice::scheduler {
namespace {

// The treap's heap order: as good as random, and the same on every run.
std::uint64_t height(const Entry& entry) {
  auto bits = static_cast<std::uint64_t>(entry.rank.job) * 0x9e3779b97f4a7c15 + entry.rank.choice;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Entry* summarised(Entry* entry) {
  auto& floor = entry->subtree = entry->size();
  for (const auto* child : {entry->left, entry->right}) {
    if (child == nullptr) continue;
    floor = {std::min(floor.memory, child->subtree.memory), std::min(floor.duration, child->subtree.duration),
             floor.users | child->subtree.users};
  }
  return entry;
}

// Those ahead of `rank`, and the rest.
std::pair<Entry*, Entry*> split_at(Entry* tree, const Rank& rank) {
  if (tree == nullptr) return {};
  if (tree->rank < rank) {
    const auto [ahead, rest] = split_at(tree->right, rank);
    tree->right = ahead;
    return {summarised(tree), rest};
  }
  const auto [ahead, rest] = split_at(tree->left, rank);
  tree->left = rest;
  return {ahead, summarised(tree)};
}

Entry* joined(Entry* ahead, Entry* behind) {
  if (ahead == nullptr || behind == nullptr) return ahead != nullptr ? ahead : behind;
  if (height(*ahead) > height(*behind)) {
    ahead->right = joined(ahead->right, behind);
    return summarised(ahead);
  }
  behind->left = joined(ahead, behind->left);
  return summarised(behind);
}

Entry* with(Entry* tree, Entry& entry) {
  if (tree == nullptr || height(entry) > height(*tree)) {
    std::tie(entry.left, entry.right) = split_at(tree, entry.rank);
    return summarised(&entry);
  }
  auto*& side = entry.rank < tree->rank ? tree->left : tree->right;
  side = with(side, entry);
  return summarised(tree);
}

Entry* without(Entry* tree, const Entry& entry) {
  if (tree == &entry) return joined(tree->left, tree->right);
  auto*& side = entry.rank < tree->rank ? tree->left : tree->right;
  side = without(side, entry);
  return summarised(tree);
}

const Entry* first_in(const Entry* tree, const Rank& from, std::span<const Misfit> misfits) {
  const auto ruled_out = [&](const Floor& floor) {
    return std::ranges::any_of(misfits, [&](const Misfit& misfit) { return misfit.rules_out(floor); });
  };
  for (; tree != nullptr && !ruled_out(tree->subtree); tree = tree->right) {
    if (tree->rank < from) continue;
    if (const auto* found = first_in(tree->left, from, misfits)) return found;
    if (!ruled_out(tree->size())) return tree;
  }
  return nullptr;
}

}  // namespace

Floor Entry::size() const { return {request.demand.memory, request.shortest, user_bit(job->user)}; }

const Entry& EntryTree::front() const {
  const auto* entry = root_;
  while (entry->left != nullptr) entry = entry->left;
  return *entry;
}

void EntryTree::insert(Entry& entry) { root_ = with(root_, entry); }

void EntryTree::erase(const Entry& entry) { root_ = without(root_, entry); }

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

void PartitionQueue::insert(const Entry& entry) {
  auto& cohort = cohorts_[entry.rank.cohort()];
  cohort.insert(cohort.end(), &entry);
}

const Entry* PartitionQueue::first(const std::optional<Rank>& from) const {
  const Entry* best = nullptr;
  for (const auto& cohort : cohorts_) {
    const auto found = from ? cohort.lower_bound(*from) : cohort.begin();
    if (found != cohort.end() && (best == nullptr || (*found)->rank < best->rank)) best = *found;
  }
  return best;
}

const Entry* EntryTree::first(const Rank& from, std::span<const Misfit> misfits) const {
  return first_in(root_, from, misfits);
}

}  // namespace sluice::scheduler
