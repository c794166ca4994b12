#include <gtest/gtest.h>

#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

TEST(BackfillDepth, OfOneProtectsOnlyTheFirstJob) {
  for (const std::uint32_t depth : {1, 2}) {
    auto config = cluster({{4}});
    config.scheduling.backfill_depth = depth;
    Site site(config);
    site.submit("nodes=3 time=10");
    site.submit("nodes=3 time=10");
    site.submit("nodes=4 time=10");
    EXPECT_EQ(site.place("time=100"), depth == 1 ? "n4" : "(Priority)");
  }
}

TEST(ShortestFirst, OrdersOnlyThoseThatPassTheFirstJob) {
  auto config = cluster({{2}});
  config.scheduling.backfill_depth = 1;
  config.scheduling.shortest_first = true;
  Site site(config);
  const auto first = site.enqueue({ask("time=100")});
  site.enqueue({ask("nodes=2 time=1")});
  const auto longer = site.enqueue({ask("time=30")});
  const auto shortest = site.enqueue({ask("time=10 ntasks=1")});
  const auto middle = site.enqueue({ask("time=20")});
  EXPECT_EQ(site.run(), (std::vector{first, shortest}));
  site.remove(shortest);
  EXPECT_EQ(site.run(), std::vector{middle});
  site.remove(middle);
  EXPECT_EQ(site.run(), std::vector{longer});
}

}  // namespace
}  // namespace sluice::scheduler
