// A lane's waiting jobs by rank: a tree for each cohort, and the cohorts in the order of their first entries.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <unordered_map>

#include "scheduler/queue.h"

namespace sluice::scheduler {

class PartitionQueue {
 public:
  void insert(Entry& entry);
  void erase(const Entry& entry);
  // The first entry, or the first that is not ahead of `from`.
  const Entry* first(const std::optional<Rank>& from = {}) const;
  const Entry* after(const Entry& entry) const { return first(entry.rank.successor()); }
  // Behind many cohorts it is rough: each that has an entry ahead counts as wholly ahead.
  double work_ahead(const Rank& rank) const;

  // A cohort's share may change only between these two.
  void lift(const Cohort* cohort);
  void put_back(const Cohort* cohort);

 private:
  struct Group {
    Entry* root = nullptr;
    const Entry* head = nullptr;
    const Entry* tail = nullptr;
    mutable double work_before = 0;  // Of the groups ahead of it in its pace.
  };
  struct ByHead {
    using is_transparent = void;
    static const Rank* rank_of(const Group* group) { return &group->head->rank; }
    static const Rank* rank_of(const Rank& rank) { return &rank; }
    bool operator()(const auto& a, const auto& b) const { return *rank_of(a) < *rank_of(b); }
  };
  using Order = std::set<const Group*, ByHead>;

  Order& order_of(const Group& group) { return by_pace_[group.head->rank.pace()]; }
  double rough_work_ahead(const Rank& rank) const;

  std::unordered_map<const Cohort*, Group> groups_;
  std::array<Order, Rank::kPaces> by_pace_;
  mutable bool summed_ = false;
};

}  // namespace sluice::scheduler
