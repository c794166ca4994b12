#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/configure.h"
#include "core/reserving.h"

namespace sluice::core {
namespace {

constexpr std::string_view kInvalid = "Invalid license specification";

ClusterConfig licensed(std::string_view licenses, std::uint32_t nodes = 1, std::uint32_t cpus = 8) {
  auto config = small_config(nodes, cpus);
  config.licenses = define_licenses(licenses).value();
  return config;
}

// Four nodes in two racks.
ClusterConfig layered(LicenseMode mode, std::uint32_t rack, std::uint32_t all) {
  auto config = small_config(4, 8);
  config.licenses = {
      {"r", mode, {{"all", {0, 1, 2, 3}, all}, {"left", {0, 1}, rack}, {"right", {2, 3}, rack}}, {{"lots", 4}}}};
  return config;
}

std::string held(ReservingCluster& cluster, JobId id) { return to_string(cluster.view(id).job->allocation.licenses); }

TEST(Licenses, AreAcceptedUpToTheTotal) {
  ReservingCluster cluster(licensed("a:2,b"));
  EXPECT_EQ(cluster.ask({.licenses = "a:2,b"}), "n1");
  for (const auto* bad : {"a:3", "a:2,a", "c", "a:x", "a:-1", ":1", "a,,b", "a(x):1", "a|c", "a:99999999999"}) {
    EXPECT_EQ(cluster.ask({.licenses = bad}), kInvalid) << bad;
  }
  EXPECT_NE(cluster.ask({.licenses = "a,b|a"}).find("not both"), std::string::npos);
}

TEST(Licenses, TheFirstThatIsFreeWillDo) {
  ReservingCluster cluster(licensed("a,b:2"));
  EXPECT_EQ(cluster.ask({.licenses = "a|b:2"}), "n1");
  EXPECT_EQ(cluster.ask({.licenses = "a|b:2"}), "n1");
  EXPECT_EQ(cluster.ask({.licenses = "a|b:2"}), "(Licenses)");
  cluster.exit("2");
  EXPECT_EQ(held(cluster, 1) + " " + held(cluster, 3), "a:1 b:2");
}

TEST(Licenses, ForEachTaskAddUp) {
  ReservingCluster cluster(licensed("a:7"));
  auto spec = ReservingCluster::job({.licenses = "a"});
  spec.resources.tasks = 3;
  spec.resources.tres_per_task = "license/a=2";
  ASSERT_TRUE(cluster.submit(spec));
  EXPECT_EQ(held(cluster, 1), "a:7");
}

TEST(Licenses, ASmallJobNeverTakesOnePlannedForABiggerOne) {
  ReservingCluster cluster(licensed("a:3"));
  EXPECT_EQ(cluster.ask({30, "a:2"}), "n1");
  EXPECT_EQ(cluster.ask({10, "a:3"}), "(Licenses)");
  EXPECT_EQ(cluster.ask({31, "a"}), "(Priority)");
  EXPECT_EQ(cluster.ask({30, "a"}), "n1");
  EXPECT_EQ(cluster.minutes_to_start(2), 30);
  EXPECT_EQ(cluster.minutes_to_start(3), 40);
  cluster.exit("1,4");
  EXPECT_EQ(cluster.queue("2,3"), "2 R, 3 PD Licenses");
}

TEST(Licenses, AJobThatMayWaitForEverKeepsNoNodes) {
  for (const bool backfill : {true, false}) {
    auto config = licensed("a", 2, 2);
    config.scheduling.backfill = backfill;
    ReservingCluster cluster(config);
    EXPECT_EQ(cluster.ask({0, "a"}), "n1");
    auto wide = ReservingCluster::job({0, "a", "", 2});
    wide.resources.sharing = Sharing::Exclusive;
    ASSERT_TRUE(cluster.submit(wide));
    EXPECT_EQ(cluster.ask({.minutes = 0, .nodes = 2}), "n[1-2]");
  }
}

TEST(Licenses, OfAReservationAreApartFromTheFreePool) {
  ReservingCluster cluster(licensed("a:4"));
  ASSERT_EQ(cluster.create("r", "StartTime=now+20minutes Licenses=a:3 Users=alice Flags=LICENSE_ONLY"), "");
  EXPECT_EQ(cluster.create("s", "Licenses=a:2 Users=bob Flags=LICENSE_ONLY"), code_text(ErrorCode::ReservationOverlap));
  EXPECT_EQ(cluster.ask({20, "a:2"}, kBob), "n1");
  EXPECT_EQ(cluster.ask({21, "a:2"}, kBob), "(Licenses)");
  EXPECT_EQ(cluster.minutes_to_start(2), 80);
  cluster.exit("1");
  cluster.pass(20 * kMinute);
  EXPECT_EQ(cluster.ask({10, "a:2", "r"}), "n1");
  EXPECT_EQ(cluster.ask({10, "a"}, kBob), "n1");
  EXPECT_EQ(cluster.ask({10, "a"}, kBob), "(Licenses)");
  EXPECT_EQ(cluster.ask({10, "a", "r"}), "n1");
  EXPECT_EQ(list_licenses(cluster.state()).at(0).used, 4);
}

TEST(Licenses, SurviveACrashAndAShrinkingTotal) {
  ReservingCluster cluster(licensed("a:2"));
  EXPECT_EQ(cluster.ask({.licenses = "a:2"}), "n1");
  EXPECT_EQ(cluster.ask({.licenses = "a:2"}), "(Licenses)");
  cluster.crash();
  cluster.connect("n1");
  EXPECT_EQ(cluster.status(2), "(Licenses)");
  ASSERT_TRUE(reconfigure(cluster.state(), licensed("a:1"), "smaller"));
  cluster.exit("1");
  EXPECT_EQ(cluster.status(2), "(Licenses)");
  ASSERT_TRUE(reconfigure(cluster.state(), licensed("b,a:2"), "larger"));
  EXPECT_EQ(cluster.status(2), "n1");
}

TEST(Hierarchical, OneLayerIsEnoughInMode1) {
  ReservingCluster cluster(layered(LicenseMode::OneLayer, 4, 2));
  EXPECT_EQ(cluster.ask({.licenses = "r:lots"}), "n1");
  EXPECT_EQ(cluster.ask({.licenses = "r:3"}), "n3");
  EXPECT_EQ(cluster.ask({.licenses = "r:2"}), "n1");
  EXPECT_EQ(cluster.ask({.licenses = "r:2"}), "(Licenses)");
  EXPECT_EQ(cluster.ask({.licenses = "r:5"}), kInvalid);
  EXPECT_EQ(held(cluster, 1) + " " + held(cluster, 3), "r(left):4 r(all):2");
}

TEST(Hierarchical, AUsedUpShareRulesOutItsNodesUntilItComesBack) {
  ReservingCluster cluster(layered(LicenseMode::EveryLayer, 4, 7));
  EXPECT_EQ(cluster.ask({30, "r:3"}), "n1");
  EXPECT_EQ(cluster.ask({20, "r:3"}), "n3");
  EXPECT_EQ(cluster.ask({20, "r:2"}), "(Licenses)");
  EXPECT_EQ(held(cluster, 2), "r(right):3,r(all):3");
  EXPECT_EQ(cluster.minutes_to_start(3), 20);
  EXPECT_EQ(cluster.view(3).expected_nodes, "n3");
  cluster.exit("1");
  EXPECT_EQ(cluster.status(3), "n1");
}

TEST(Hierarchical, EachNodeCountsInMode3) {
  ReservingCluster cluster(layered(LicenseMode::PerNode, 10, 18));
  EXPECT_EQ(cluster.ask({10, "r:6", "", 2}), "n[1,3]");
  EXPECT_EQ(held(cluster, 1), "r(left):6,r(right):6,r(all):12");
  EXPECT_EQ(cluster.ask({10, "r:6", "", 3}), code_text(ErrorCode::NodeConfigUnavailable));
  const auto waiting = cluster.submit(ReservingCluster::job({10, "r:4", "", 2})).value();
  EXPECT_EQ(cluster.status(waiting), "(Licenses)");
  cluster.exit("1");
  EXPECT_EQ(cluster.status(waiting), "n[1-2]");
}

TEST(Hierarchical, ALayerCanBeReserved) {
  ReservingCluster cluster(layered(LicenseMode::EveryLayer, 4, kUnlimited));
  EXPECT_EQ(cluster.create("r", "Licenses=r:4 Users=alice Flags=ANY_NODES"), kInvalid);
  ASSERT_EQ(cluster.create("r", "Licenses=r(left):4 Users=alice Flags=ANY_NODES"), "");
  EXPECT_EQ(cluster.ask({10, "r:4"}, kBob), "n3");
  EXPECT_EQ(cluster.ask({10, "r:4", "r"}), "n1");
}

TEST(Licenses, AreNeverOverdrawnAndNoJobStarves) {
  EXPECT_TRUE(rc::check([] {
    const auto mode = *rc::gen::element(LicenseMode::OneLayer, LicenseMode::EveryLayer, LicenseMode::PerNode);
    auto config = layered(mode, 4, 6);
    config.licenses.push_back(define_licenses("a:3").value().front());
    ReservingCluster cluster(config);
    for (int job = 0; job < 8; ++job) {
      const auto* licenses = *rc::gen::element<const char*>("", "a", "a:3", "r:1", "r:3", "a:2,r:2", "a:2|r:3");
      RC_ASSERT(
          cluster.submit(ReservingCluster::job({*rc::gen::element(1, 2, 3), licenses, "", *rc::gen::element(1U, 2U)}))
              .has_value());
    }
    for (int minute = 0; minute < 24 && cluster.queue().contains("PD"); ++minute) {
      for (const auto& layer : list_licenses(cluster.state())) RC_ASSERT(layer.used <= layer.total);
      cluster.pass(kMinute);
    }
    RC_ASSERT_FALSE(cluster.queue().contains("PD"));
  }));
}

}  // namespace
}  // namespace sluice::core
