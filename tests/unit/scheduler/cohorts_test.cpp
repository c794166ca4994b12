// The trees over cohorts beside a sorted list, while shares change.
#include "scheduler/cohorts.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

#include "scheduler/partition_queue.h"

namespace sluice::scheduler {
namespace {

TEST(Cohorts, TreesFindWhatASortedListWould) {
  constexpr AssociationId kAssociations = 12;
  std::mt19937 dice(1);
  const auto shape = std::make_shared<const Shape>();
  const QueuedJob job{.copies = 1};
  Cohorts cohorts(0);
  std::list<Entry> entries;
  EntryTree line;
  PartitionQueue lane;
  for (std::uint64_t step = 1; step < 3000; ++step) {
    if (const auto kind = dice() % 10; kind < 5 || entries.size() < 2) {
      Rank rank{.points = static_cast<double>(dice() % 4), .sequence = step, .job = JobKey{step}};
      if (const auto association = dice() % kAssociations; association != 0) cohorts.give_share(rank, association, 2);
      const auto limit = static_cast<Seconds>(dice() % 20);
      auto& entry = entries.emplace_back(rank, Request{{shape}, limit, limit}, &job);
      line.insert(entry);
      lane.insert(entry);
    } else if (kind < 9) {
      const auto gone = std::next(entries.begin(), static_cast<int>(dice() % entries.size()));
      line.erase(*gone);
      lane.erase(*gone);
      entries.erase(gone);
    } else if (auto* changed = cohorts.find(dice() % kAssociations)) {
      lane.lift(&changed->front());
      changed->front().share = static_cast<double>(dice() % 8);
      lane.put_back(&changed->front());
      cohorts.note_share_change();
      for (std::size_t budget = 3; !line.catch_up(budget);) budget = 3;
    }
    entries.sort([](const Entry& a, const Entry& b) { return a.rank < b.rank; });
    const auto from = std::next(entries.begin(), static_cast<int>(dice() % entries.size()));
    const Misfit misfit{.duration = static_cast<Seconds>(dice() % 20)};
    const auto fits =
        std::find_if(from, entries.end(), [&](const Entry& one) { return !misfit.rules_out(one.size()); });
    ASSERT_EQ(line.first(from->rank, {&misfit, 1}), fits != entries.end() ? &*fits : nullptr);
    ASSERT_EQ(&line.front(), &entries.front());
    ASSERT_EQ(lane.first(), &entries.front());
    ASSERT_EQ(lane.after(*from), std::next(from) != entries.end() ? &*std::next(from) : nullptr);
  }
}

}  // namespace
}  // namespace sluice::scheduler
