// The shortcuts of a large cluster: an index that knows the promises, and a plan that is repaired and not made anew.
#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "base/text.h"
#include "scheduler/placer.h"
#include "scheduler/shape_table.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

std::string outcome(const std::optional<Fit>& fit) {
  if (!fit) return "none";
  std::vector<std::string> nodes;
  nodes.reserve(fit->pieces.size());
  for (const auto& piece : fit->pieces) nodes.push_back(std::to_string(piece.node));
  return format("{} at {}", join(nodes), fit->begin);
}

TEST(Outlook, PromisesInTheIndexChangeNoAnswerAndSaveWork) {
  std::uint64_t work_with = 0;
  std::uint64_t work_without = 0;
  for (std::uint32_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    auto config = cluster({{8, 4}, {6, 8}});
    config.gres_types = {"gpu"};
    config.gres_layouts.push_back({{"gpu", "", 1, 1, 0}, {"gpu", "", 1, 1, 1}, {"gpu", "", 1, 1, 2}});
    for (auto& node : std::span(config.nodes).last(6)) node.gres_layout = 1;
    const Site site(config);
    const Inventory inventory(*site.config);
    ShapeTable shapes(inventory);
    Ledger ledger(inventory);
    Placer with(ledger);
    Placer without(ledger);
    for (Position node = 0; node < inventory.size(); ++node) ledger.set_usable(node, true);
    ledger.set_time(kMorning);
    std::deque<Rank> ranks;
    for (std::uint64_t number = 1; number <= 80; ++number) {
      const auto options = format("nodes={} cpus-per-task={} {}", 1 + dice() % 4, 1 + dice() % 8,
                                  dice() % 4 == 0 ? format("gres=gpu:{}", 1 + dice() % 3) : "");
      const auto demand = shapes.demand_of(site.choice(ask(options))).value();
      const auto& rank = ranks.emplace_back(Rank{.sequence = dice() % 8 == 0 ? dice() % number : number});
      View view{View::Basis::Present, kMorning, static_cast<Seconds>(1 + dice() % 20), 0, rank};
      auto knowing = view;
      knowing.behind = &rank;
      auto fit = without.find(demand, view);
      ASSERT_EQ(outcome(with.find(demand, knowing)), outcome(fit));
      const bool runs = fit.has_value();
      view.basis = knowing.basis = View::Basis::Future;
      if (!runs) {
        fit = without.find_earliest(demand, view);
        ASSERT_EQ(outcome(with.find_earliest(demand, knowing)), outcome(fit));
      }
      for (const auto& piece : fit.value().pieces) {
        const Claim claim{JobKey{number}, 0, {}, piece.portion, fit->begin, fit->begin + view.duration, &rank};
        runs ? ledger.add_running(piece.node, claim) : ledger.add_promise(piece.node, claim);
      }
    }
    work_with += with.work();
    work_without += without.work();
  }
  EXPECT_LT(work_with, work_without);
}

TEST(LargePlan, AWideJobGathersTheNodesThatAreFreedEarly) {
  constexpr std::uint32_t kNodes = 4000;
  Site site(cluster({{kNodes}}));
  std::vector<JobKey> holders;
  holders.reserve(kNodes);
  for (std::uint32_t count = 0; count < kNodes; ++count)
    holders.push_back(site.enqueue({ask(format("time={}", 600 + count))}));
  site.run();
  const auto wide = site.submit("nodes=50 time=60");
  auto last = JobKey::None;
  for (int count = 0; count < 400; ++count) last = site.submit("time=9000");
  ASSERT_GT(site.scheduler.waiting(last, site.now).expected_start, site.now);
  for (std::uint32_t ended = 1; ended < 50; ++ended) {
    site.end(holders[kNodes - ended]);
    ASSERT_EQ(site.running.size(), kNodes - ended);
  }
  site.end(holders[kNodes - 50]);
  EXPECT_EQ(site.where(wide), "n[3951-4000]");
}

}  // namespace
}  // namespace sluice::scheduler
