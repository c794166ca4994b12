#include "scheduler/queue.h"

#include <algorithm>
#include <utility>

#include "scheduler/treap.h"

namespace sluice::scheduler {
namespace {

bool is_mixed(const Entry& tree) { return tree.sorted_at != kUnlimited; }

void summarise(Entry& entry) {
  auto& floor = entry.subtree = entry.size();
  entry.best = entry.in_line.left != nullptr ? entry.in_line.left->best : &entry;
  entry.sorted_at = kUnlimited;
  for (const auto* child : {entry.in_line.left, entry.in_line.right}) {
    if (child == nullptr) continue;
    floor = {std::min(floor.memory, child->subtree.memory), std::min(floor.duration, child->subtree.duration),
             floor.users | child->subtree.users};
    entry.sorted_at = std::min(entry.sorted_at, child->sorted_at);
    if (child->rank.cohort == entry.rank.cohort) continue;
    const auto* cohort = entry.rank.cohort != nullptr ? entry.rank.cohort : child->rank.cohort;
    entry.sorted_at = std::min(entry.sorted_at, cohort->drift->share_changes);
  }
  if (!is_mixed(entry)) return;
  if (entry.rank < entry.best->rank) entry.best = &entry;
  if (const auto* right = entry.in_line.right; right != nullptr && right->best->rank < entry.best->rank)
    entry.best = right->best;
}

using LineTree = Treap<&Entry::in_line, summarise>;

bool catch_up_in(Entry* tree, std::uint32_t share_changes, std::size_t& budget) {
  if (tree == nullptr || tree->sorted_at >= share_changes) return true;
  if (!catch_up_in(tree->in_line.left, share_changes, budget) ||
      !catch_up_in(tree->in_line.right, share_changes, budget) || budget == 0) {
    return false;
  }
  --budget;
  summarise(*tree);
  return true;
}

struct Search {
  const Rank& from;
  std::span<const Misfit> misfits;
  const Entry* best = nullptr;

  bool ruled_out(const Floor& floor) const {
    return std::ranges::any_of(misfits, [&](const Misfit& misfit) { return misfit.rules_out(floor); });
  }
  bool will_do(const Entry& entry) const { return entry.rank >= from && !ruled_out(entry.size()); }
  void offer(const Entry* entry) {
    if (entry != nullptr && (best == nullptr || entry->rank < best->rank)) best = entry;
  }

  const Entry* first_of_cohort(const Entry* tree) const {
    for (; tree != nullptr && !ruled_out(tree->subtree); tree = tree->in_line.right) {
      if (tree->rank < from) continue;
      if (const auto* found = first_of_cohort(tree->in_line.left)) return found;
      if (!ruled_out(tree->size())) return tree;
    }
    return nullptr;
  }

  void look_in(const Entry* tree) {
    if (tree == nullptr || ruled_out(tree->subtree) || (best != nullptr && best->rank <= tree->best->rank)) return;
    if (will_do(*tree->best)) return offer(tree->best);
    if (!is_mixed(*tree)) return offer(first_of_cohort(tree));
    if (will_do(*tree)) offer(tree);
    auto [likelier, other] = tree->in_line;
    if (other != nullptr && other->best == tree->best) std::swap(likelier, other);
    look_in(likelier);
    look_in(other);
  }
};

}  // namespace

Floor Entry::size() const { return {request.demand.memory, request.shortest, user_bit(job->user)}; }

double Entry::work() const {
  return shape().part_of_partition * static_cast<double>(std::min(request.shortest, kYear)) * job->copies;
}

bool EntryTree::catch_up(std::size_t& budget) {
  if (!is_mixed(*root_)) return true;
  // At most one cohort is null, and it lies at the left.
  const auto* last = root_;
  while (last->in_line.right != nullptr) last = last->in_line.right;
  return catch_up_in(root_, last->rank.cohort->drift->share_changes, budget);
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

const Entry* EntryTree::first(const Rank& from, std::span<const Misfit> misfits) const {
  Search search{from, misfits};
  search.look_in(root_);
  return search.best;
}

}  // namespace sluice::scheduler
