// A search tree by cohort and then by rank, whose links, and whose summaries of subtrees, are members of its entries.
#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

#include "scheduler/queue.h"

namespace sluice::scheduler {

// `Summarise` brings an entry's summary up to date with its children's.
template <Branches Entry::* Links, void (*Summarise)(Entry&)>
class Treap {
 public:
  // These return the new root.
  static Entry* with(Entry* tree, Entry& entry) {
    if (tree == nullptr || height(entry) > height(*tree)) {
      std::tie((entry.*Links).left, (entry.*Links).right) = split_at(tree, entry.rank);
      return summarised(&entry);
    }
    auto*& side = toward(*tree, entry);
    side = with(side, entry);
    return summarised(tree);
  }

  static Entry* without(Entry* tree, const Entry& entry) {
    if (tree == &entry) return joined((tree->*Links).left, (tree->*Links).right);
    auto*& side = toward(*tree, entry);
    side = without(side, entry);
    return summarised(tree);
  }

 private:
  // The heap order: as good as random, and the same on every run.
  static std::uint64_t height(const Entry& entry) {
    auto bits = static_cast<std::uint64_t>(entry.rank.job) * 0x9e3779b97f4a7c15 + entry.rank.choice;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  static bool precedes(const Rank& a, const Rank& b) {
    return a.cohort != b.cohort ? std::less()(a.cohort, b.cohort) : a < b;
  }

  static Entry*& toward(Entry& tree, const Entry& entry) {
    return precedes(entry.rank, tree.rank) ? (tree.*Links).left : (tree.*Links).right;
  }

  static Entry* summarised(Entry* entry) {
    Summarise(*entry);
    return entry;
  }

  // Those ahead of `rank`, and the rest.
  static std::pair<Entry*, Entry*> split_at(Entry* tree, const Rank& rank) {
    if (tree == nullptr) return {};
    auto& [left, right] = tree->*Links;
    if (precedes(tree->rank, rank)) {
      const auto [ahead, rest] = split_at(right, rank);
      right = ahead;
      return {summarised(tree), rest};
    }
    const auto [ahead, rest] = split_at(left, rank);
    left = rest;
    return {ahead, summarised(tree)};
  }

  static Entry* joined(Entry* ahead, Entry* behind) {
    if (ahead == nullptr || behind == nullptr) return ahead != nullptr ? ahead : behind;
    if (height(*ahead) > height(*behind)) {
      (ahead->*Links).right = joined((ahead->*Links).right, behind);
      return summarised(ahead);
    }
    (behind->*Links).left = joined(ahead, (behind->*Links).left);
    return summarised(behind);
  }
};

}  // namespace sluice::scheduler
