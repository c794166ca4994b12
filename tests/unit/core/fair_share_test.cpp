#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>
#include <tuple>

#include "base/time.h"
#include "core/accounted.h"
#include "core/control.h"

namespace sluice::core {
namespace {

using accounting::Holder;

void use(AccountedCluster& cluster, std::initializer_list<std::pair<AssociationId, double>> usage) {
  for (const auto& [id, seconds] : usage) set_usage(cluster.state(), Holder::Association, id, seconds);
}

ClusterConfig sharing(FairShareMethod method = FairShareMethod::FairTree, std::uint32_t cpus = 8) {
  auto config = limited_config(1, cpus);
  config.usage.method = method;
  config.priority.fair_share_weight = 1000;
  return config;
}

TEST(FairTree, RanksByAccountFirstAndSharesRanksOnTies) {
  AccountedCluster cluster(sharing());
  for (const auto id : {Alice, Bob, Carol}) EXPECT_EQ(cluster.factor(id), 1);
  use(cluster, {{Alice, 100}, {Carol, 90}});
  EXPECT_EQ(cluster.factor(Carol), 0.75);
  EXPECT_EQ(cluster.factor(Bob), 0.5);
  EXPECT_EQ(cluster.factor(Alice), 0.25);
  // Accounts that tie are merged.
  use(cluster, {{Carol, 100}});
  EXPECT_EQ(cluster.factor(Bob), 0.75);
  EXPECT_EQ(cluster.factor(Carol), 0.5);
  EXPECT_EQ(cluster.factor(Alice), 0.25);
}

TEST(FairTree, AnAccountWithItsParentsSharesIsNoLevel) {
  AccountedCluster cluster(sharing());
  use(cluster, {{Alice, 100}, {Carol, 50}});
  cluster.edit(Phys, [](auto& one) { one.shares = kParentShares; });
  EXPECT_EQ(cluster.factor(Bob), 1);
  EXPECT_EQ(cluster.factor(Carol), 0.5);
}

TEST(FairShare, FollowsTheClassicAndDepthObliviousFormulas) {
  AccountedCluster classic(sharing(FairShareMethod::Classic));
  use(classic, {{Alice, 60}, {Carol, 40}});
  EXPECT_DOUBLE_EQ(classic.factor(Alice), std::exp2(-0.6 * 6));
  EXPECT_DOUBLE_EQ(classic.factor(Bob), std::exp2(-0.3 * 6));
  classic.edit(Bob, [](auto& one) { one.shares = kParentShares; });
  EXPECT_DOUBLE_EQ(classic.factor(Bob), std::exp2(-0.6 * 3));

  AccountedCluster oblivious(sharing(FairShareMethod::DepthOblivious));
  use(oblivious, {{Alice, 45}, {Bob, 15}, {Carol, 40}});
  EXPECT_NEAR(oblivious.factor(Alice), std::exp2(-1.8 * 1.5), 1e-12);
  EXPECT_NEAR(oblivious.factor(Bob), std::exp2(-1.8 * std::pow(0.5, 1 / (1 + std::pow(5 * std::log(1.8), 2)))), 1e-12);
}

TEST(FairShare, ReordersWaitingJobsWhetherOrNotALimitHoldsThem) {
  for (const bool limited : {false, true}) {
    AccountedCluster cluster(sharing(FairShareMethod::FairTree, limited ? 8 : 1));
    if (limited) cluster.edit(kRootAssociation, [](auto& root) { root.limits.group.running_jobs = 1; });
    for (const auto& user : {kAlice, kAlice, kBob, kCarol}) std::ignore = cluster.submit(sized(1, 100), user);
    for (const auto& [ends, next] : {std::pair("1", 4), {"4", 3}, {"3", 2}}) {
      cluster.pass(next == 3 ? 1200 : 600);
      cluster.exit(ends);
      EXPECT_EQ(cluster.where(next), "runs");
    }
  }
}

TEST(FairShare, AThresholdHoldsJobsUntilTheShareRecovers) {
  AccountedCluster cluster(sharing());
  cluster.edit_qos("normal", [](Qos& qos) {
    qos.flags = bit(QosFlag::EnforceUsageThreshold);
    qos.usage_threshold = 0.5;
  });
  use(cluster, {{Alice, 100}});
  cluster.settle();
  EXPECT_EQ(cluster.try_job(sized(1)), "(QOSUsageThreshold)");
  EXPECT_EQ(cluster.try_job(sized(1), kBob), "runs");
  use(cluster, {{Bob, 200}});
  EXPECT_EQ(cluster.where(1), "runs");
}

TEST(Usage, DecaysAndCountsFactorsAndThePast) {
  auto config = sharing();
  config.usage.half_life = 1000;
  AccountedCluster cluster(config);
  const auto kept = cluster.edit_qos("kept", [](Qos& qos) {
    qos.flags = bit(QosFlag::NoDecay);
    qos.usage_factor = 3;
  });
  cluster.try_job(sized(2, 100, "kept"));
  cluster.pass(1000);
  cluster.exit("1");
  auto past = *cluster.view(1).job;
  cluster.pass(2000);
  const double expected = 6 * 1000 / std::numbers::ln2 / 2 / 4;
  EXPECT_NEAR(cluster.usage(Phys), expected, 1e-6);
  auto& meter = cluster.state().policy->books.meter;
  EXPECT_DOUBLE_EQ(meter.used(meter.tally({Holder::Qos, 0, kept}), accounting::kBillingSlot), 6000);
  past.association = Carol;
  add_past_usage(cluster.state(), past);
  cluster.settle();
  cluster.restart();
  EXPECT_NEAR(cluster.usage(Bio), expected, 1e-6);
}

TEST(Usage, IsResetAtMidnightEvenIfTheControllerIsAway) {
  auto config = sharing();
  config.usage.reset = UsageReset::Daily;
  AccountedCluster cluster(config);
  const auto midnight = accounting::next_reset(UsageReset::Daily, cluster.state().now);
  EXPECT_TRUE(format_instant(midnight).ends_with("T00:00:00"));
  EXPECT_TRUE(format_instant(accounting::next_reset(UsageReset::Quarterly, midnight)).starts_with("1970-04-01"));
  cluster.try_job(sized(2, 10'000));
  cluster.pass(midnight - cluster.state().now - 10);
  EXPECT_GT(cluster.usage(Alice), 100);
  cluster.stay_away(60);
  cluster.restart();
  EXPECT_DOUBLE_EQ(cluster.usage(Alice), 100);
  cluster.restart();
  EXPECT_DOUBLE_EQ(cluster.usage(kRootAssociation), 100);
}

TEST(Usage, IsCountedOnceThroughCrashesRequeuesAndSuspensions) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 dice(seed);
    auto config = limited_config(2, 4);
    config.min_job_age = 0;
    AccountedCluster cluster(config);
    double expected = 0;
    for (int step = 0; step < 80; ++step) {
      const auto jobs = cluster.records();
      const auto any = jobs_named(std::to_string(1 + dice() % (jobs.size() + 1)));
      constexpr JobVerb kVerbs[] = {JobVerb::Requeue, JobVerb::Suspend, JobVerb::Resume};
      const auto kind = dice() % 8;
      if (kind < 3) std::ignore = cluster.submit(sized(1 + dice() % 3, 10'000), dice() % 2 == 0 ? kAlice : kBob);
      if (kind == 3) cluster.exit_one(format("n{}", 1 + dice() % 2), dice());
      if (kind > 3) cluster.run(control_jobs(cluster.state(), kRoot, {kVerbs[dice() % 3], any}));
      // What has not been committed is lost.
      if (dice() % 4 == 0) cluster.restart();
      cluster.settle();
      const auto seconds = static_cast<Seconds>(dice() % 100);
      for (const auto& job : cluster.records()) {
        if (job->state == JobState::Running) expected += static_cast<double>(seconds * allocated_cpus(job->allocation));
      }
      if (dice() % 4 == 0) {
        cluster.stay_away(seconds);
        cluster.restart();
      } else {
        cluster.pass(seconds);
      }
      ASSERT_DOUBLE_EQ(cluster.usage(Phys), expected) << "seed " << seed << ", step " << step;
      ASSERT_DOUBLE_EQ(cluster.usage(Alice) + cluster.usage(Bob), expected);
    }
  }
}

ClusterConfig preempting_by_qos(PreemptMode mode) {
  auto config = limited_config(1, 1);
  config.preemption = {.by_qos = true, .mode = mode};
  config.priority.qos_weight = 100;
  return config;
}

TEST(QosPreemption, HeedsTheVictimsExemptAndGraceTimes) {
  AccountedCluster cluster(preempting_by_qos({PreemptAction::Cancel}));
  const auto spot = cluster.edit_qos("spot", [](Qos& qos) {
    qos.preempt_exempt_time = 100;
    qos.grace_time = 30;
  });
  cluster.edit_qos("urgent", [&](Qos& qos) { qos.preempts = {spot}; });
  cluster.try_job(sized(1, 60, "spot"));
  cluster.try_job(sized(1, 60, "urgent"), kBob);
  for (const Seconds wait : {99, 1, 29}) {
    cluster.pass(wait);
    EXPECT_EQ(cluster.where(1), "runs");
  }
  cluster.pass(1);
  EXPECT_EQ(cluster.where(1), "PREEMPTED");
  EXPECT_EQ(cluster.where(2), "runs");
}

TEST(QosPreemption, SuspendsAndHarmsNobodyForAJobThatALimitHolds) {
  AccountedCluster cluster(preempting_by_qos({PreemptAction::Suspend, true}));
  cluster.edit_qos("urgent", [](Qos& qos) {
    qos.preempts = {kNormalQos};
    qos.priority = 5;
    qos.limits.per_user.running_jobs = 0;
  });
  cluster.try_job(sized(1));
  EXPECT_EQ(cluster.try_job(sized(1, 10, "urgent"), kBob), "(QOSMaxJobsPerUserLimit)");
  EXPECT_EQ(cluster.where(1), "runs");
  cluster.edit_qos("urgent", [](Qos& qos) { qos.limits.per_user.running_jobs = 1; });
  cluster.pass(100);
  EXPECT_EQ(cluster.where(1), "SUSPENDED");
  cluster.exit("2");
  EXPECT_EQ(cluster.where(1), "runs");
}

TEST(QosPreemption, TakesNoMoreVictimsThanALimitLetsJobsStart) {
  for (const bool as_array : {false, true}) {
    auto config = limited_config(1, 6);
    config.preemption = {.by_qos = true, .mode = {PreemptAction::Cancel}};
    AccountedCluster cluster(config);
    cluster.edit_qos("normal", [](Qos& qos) { qos.grace_time = 30; });
    cluster.edit_qos("urgent", [](Qos& qos) {
      qos.preempts = {kNormalQos};
      qos.limits.per_user.running_jobs = 2;
    });
    for (int count = 0; count < 6; ++count) cluster.try_job(sized(1));
    auto urgent = sized(1, 10, "urgent");
    if (as_array) urgent.array = "1-5";
    for (int count = 0; count < (as_array ? 1 : 5); ++count) std::ignore = cluster.submit(urgent, kBob);
    const auto count_of = [&](const Actor& owner, JobState state) {
      return std::ranges::count_if(cluster.records(), [&](const JobPtr& job) {
        return job->owner.uid == owner.identity.uid && job->state == state;
      });
    };
    for (int round = 0; round < 3; ++round) cluster.pass(30);
    EXPECT_EQ(count_of(kAlice, JobState::Preempted), 2);
    EXPECT_EQ(count_of(kBob, JobState::Running), 2);
    cluster.exit(as_array ? "7" : "7,8");
    EXPECT_EQ(count_of(kBob, JobState::Running), 2);
    EXPECT_EQ(count_of(kAlice, JobState::Running), 4);
  }
}

TEST(QosPreemption, WithinAQosGoesByPriority) {
  auto config = preempting_by_qos({.action = PreemptAction::Cancel, .within = true});
  config.priority.association_weight = 100;
  AccountedCluster cluster(config);
  cluster.edit(Carol, [](auto& one) { one.priority = 7; });
  cluster.try_job(sized(1));
  EXPECT_EQ(cluster.try_job(sized(1), kBob), "(Resources)");
  EXPECT_EQ(cluster.try_job(sized(1), kCarol), "runs");
  EXPECT_EQ(cluster.view(3).job->priority, 100);
}

}  // namespace
}  // namespace sluice::core
