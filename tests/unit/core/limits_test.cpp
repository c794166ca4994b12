#include <gtest/gtest.h>

#include <random>
#include <tuple>

#include "core/accounted.h"
#include "core/cancel.h"
#include "core/control.h"

namespace sluice::core {
namespace {

TEST(Limits, TheFirstHolderToSetALimitWins) {
  auto config = limited_config(2, 8);
  config.partitions[0].qos = "part";
  AccountedCluster cluster(config);
  EXPECT_EQ(cluster.try_job(sized(1)), "(InvalidQOS)");
  cluster.edit(Phys, [](auto& one) { one.limits.job.tres = tres("cpu=1"); });
  cluster.edit_qos("part", [](Qos&) {});
  EXPECT_EQ(cluster.where(1), "runs");
  EXPECT_EQ(cluster.try_job(sized(2)), "(AssocMaxCpuPerJobLimit)");
  cluster.edit_qos("normal", [](Qos& qos) { qos.limits.job.tres = tres("cpu=4"); });
  EXPECT_EQ(cluster.where(2), "runs");
  cluster.edit_qos("part", [](Qos& qos) { qos.limits.job.tres = tres("cpu=3"); });
  EXPECT_EQ(cluster.try_job(sized(4)), "(QOSMaxCpuPerJobLimit)");
  cluster.edit_qos("normal", [](Qos& qos) { qos.flags = bit(QosFlag::OverPartQos); });
  EXPECT_EQ(cluster.where(3), "runs");
}

TEST(Limits, FactorsAndPercentagesScaleThem) {
  AccountedCluster cluster;
  cluster.edit(Phys, [](auto& one) { one.limits.group.tres = tres("cpu=2"); });
  cluster.edit_qos("double", [](Qos& qos) { qos.limit_factor = 2; });
  cluster.edit_qos("quarter", [](Qos& qos) {
    qos.flags = bit(QosFlag::Relative);
    qos.limits.job.tres = tres("cpu=25");
  });
  EXPECT_EQ(cluster.try_job(sized(3)), "(AssocGrpCpuLimit)");
  EXPECT_EQ(cluster.try_job(sized(4, 10, "double")), "runs");
  EXPECT_EQ(cluster.try_job(sized(5, 10, "quarter"), kCarol), "(QOSMaxCpuPerJobLimit)");
  EXPECT_EQ(cluster.try_job(sized(4, 10, "quarter"), kCarol), "runs");
}

TEST(Limits, AParkedJobHoldsNoPromise) {
  AccountedCluster cluster(limited_config(1, 4));
  cluster.edit(Alice, [](auto& one) { one.limits.per_user.running_jobs = 2; });
  EXPECT_EQ(cluster.try_job(sized(1)), "runs");
  EXPECT_EQ(cluster.try_job(sized(4)), "(Resources)");
  EXPECT_EQ(cluster.try_job(sized(1, 60), kBob), "(Priority)");
  EXPECT_EQ(cluster.try_job(sized(1, 5)), "runs");
  EXPECT_EQ(cluster.where(2), "(AssocMaxJobsLimit)");
  EXPECT_EQ(cluster.where(3), "runs");
}

TEST(Limits, AJobBehindTheFirstMayUseTheRoom) {
  AccountedCluster cluster(limited_config(1, 4));
  cluster.edit(Alice, [](auto& one) { one.limits.per_user.running_jobs = 1; });
  EXPECT_EQ(cluster.try_job(sized(2, 60), kBob), "runs");
  for (const auto cpus : {1, 4, 4, 1}) cluster.try_job(sized(cpus));
  cluster.exit("2");
  EXPECT_EQ(cluster.where(5), "runs");
}

TEST(Limits, AnEndReviewsOnlyAFewOfThoseWhoWait) {
  AccountedCluster cluster;
  cluster.edit(Alice, [](auto& one) { one.limits.per_user.running_jobs = 1; });
  for (int count = 0; count < 200; ++count) ASSERT_TRUE(cluster.submit(sized(1 + count % 8)));
  cluster.settle();
  const auto work = cluster.state().scheduler->work();
  cluster.exit("1");
  EXPECT_EQ(cluster.where(2), "runs");
  EXPECT_LT(cluster.state().scheduler->work() - work, 50);
  EXPECT_EQ(cluster.where(3), "(AssocMaxJobsLimit)");
}

TEST(Limits, ArraysAndComponentsCountOneEach) {
  AccountedCluster cluster;
  cluster.edit(Alice, [](auto& one) { one.limits.per_user = {.running_jobs = 3, .submitted_jobs = 7}; });
  EXPECT_EQ(cluster.try_job(batch_job("", "1-8")), "refused AssocMaxSubmitJobLimit");
  ASSERT_TRUE(cluster.submit(batch_job("", "1-2")));
  cluster.settle();
  const auto submit_components = [&](std::size_t count) {
    return core::submit(cluster.state(), kAlice, false, {std::vector(count, sized(1)), {"script"}, {"environment"}},
                        {});
  };
  EXPECT_FALSE(submit_components(6));
  const auto pair = submit_components(2).value().id;
  EXPECT_EQ(cluster.where(pair), "(AssocMaxJobsLimit)");
  cluster.exit("1_1");
  EXPECT_EQ(cluster.where(pair), "runs");
}

TEST(Limits, ANodeCountsOnceAndRangesKeepToTheLimit) {
  AccountedCluster cluster(limited_config(4, 2));
  cluster.edit(Alice, [](auto& one) { one.limits.group.tres = tres("node=1"); });
  EXPECT_EQ(cluster.try_job(sized(1)), "runs");
  EXPECT_EQ(cluster.try_job(sized(1)), "runs");
  EXPECT_EQ(cluster.try_job(sized(1)), "(AssocGrpNodeLimit)");
  cluster.exit("1");
  EXPECT_EQ(cluster.where(3), "runs");
  cluster.edit(Bob, [](auto& one) { one.limits.job.tres = tres("node=2"); });
  auto range = sized(0);
  range.resources.min_nodes = 1;
  range.resources.max_nodes = 4;
  EXPECT_EQ(cluster.view(cluster.submit(range, kBob).value()).job->allocation.shares.size(), 2);
}

TEST(Limits, AJobThatNeedsMoreNodesThanAreLeftWaitsOnTheLimit) {
  AccountedCluster cluster(limited_config(4, 2));
  cluster.edit(Alice, [](auto& one) { one.limits.group.tres = tres("node=3"); });
  cluster.edit(Bob, [](auto& one) { one.limits.job.tres = tres("node=1"); });
  EXPECT_EQ(cluster.try_job(sized(3), kBob), "(AssocMaxNodePerJobLimit)");
  EXPECT_EQ(cluster.try_job(sized(4)), "runs");
  auto range = sized(4);
  range.resources.min_nodes = 1;
  range.resources.max_nodes = 3;
  EXPECT_EQ(cluster.try_job(range), "(AssocGrpNodeLimit)");
  cluster.exit("2");
  EXPECT_EQ(cluster.where(3), "runs");
}

TEST(Limits, CountWhatAJobReallyGets) {
  auto config = limited_config(2, 8);
  config.scheduling.consumable = Consumable::Socket;
  for (auto& node : config.nodes) node.sockets = 2, node.cores_per_socket = 4;
  AccountedCluster cluster(config);
  cluster.edit(Alice, [](auto& one) { one.limits.group.tres = tres("cpu=6"); });
  cluster.edit(Bob, [](auto& one) { one.limits.job.tres = tres("cpu=2"); });
  EXPECT_EQ(cluster.try_job(sized(1)), "runs");
  EXPECT_EQ(cluster.try_job(sized(1)), "(AssocGrpCpuLimit)");
  EXPECT_EQ(cluster.try_job(sized(1), kBob), "(AssocMaxCpuPerJobLimit)");
  cluster.exit("1");
  EXPECT_EQ(cluster.where(2), "runs");
}

TEST(Limits, RunMinutesFreeUpAsJobsRun) {
  AccountedCluster cluster;
  cluster.edit(Phys, [](auto& one) { one.limits.group.tres_run_minutes = tres("cpu=100"); });
  EXPECT_EQ(cluster.try_job(sized(2, 40)), "runs");
  EXPECT_EQ(cluster.try_job(sized(1, 40), kBob), "(AssocGrpCPURunMinutesLimit)");
  cluster.pass(9 * kMinute);
  EXPECT_EQ(cluster.where(2), "(AssocGrpCPURunMinutesLimit)");
  cluster.pass(kMinute);
  EXPECT_EQ(cluster.where(2), "runs");
}

TEST(Limits, ABudgetKillsUnlessItIsEnforcedSafely) {
  for (const bool safe : {false, true}) {
    auto config = limited_config(2, 8);
    config.accounting.enforce_safely = safe;
    AccountedCluster cluster(config);
    cluster.edit(Phys, [](auto& one) { one.limits.group.tres_minutes = tres("cpu=30"); });
    EXPECT_EQ(cluster.try_job(sized(2, 12)), "runs");
    EXPECT_EQ(cluster.try_job(sized(1, 12)), safe ? "(AssocGrpCPUMinutesLimit)" : "runs");
    for (int minute = 0; minute < 11; ++minute) cluster.pass(kMinute);
    EXPECT_EQ(cluster.where(1), safe ? "runs" : "TIMEOUT");
    EXPECT_EQ(cluster.try_job(sized(1, 12)), "(AssocGrpCPUMinutesLimit)");
    set_usage(cluster.state(), accounting::Holder::Association, Phys, 0);
    EXPECT_EQ(cluster.where(3), "runs");
  }
}

TEST(Limits, OnlySoManyJobsAge) {
  AccountedCluster cluster(limited_config(1, 1));
  cluster.edit(Alice, [](auto& one) { one.limits.per_user.accruing_jobs = 1; });
  for (int count = 0; count < 3; ++count) cluster.try_job(sized(1));
  EXPECT_NE(accrue_time(*cluster.view(2).job), 0);
  EXPECT_EQ(accrue_time(*cluster.view(3).job), 0);
  cluster.pass(100);
  cluster.restart();
  EXPECT_EQ(accrue_time(*cluster.view(3).job), 0);
  cluster.exit("1");
  EXPECT_EQ(accrue_time(*cluster.view(3).job), cluster.state().now);
}

TEST(Limits, FlagsExcuseFromThePartition) {
  auto config = limited_config(2, 2);
  config.partitions[0].max_time = 5 * kMinute;
  AccountedCluster cluster(config);
  cluster.edit_qos("long", [](Qos& qos) {
    qos.flags = bit(QosFlag::PartitionTimeLimit);
    qos.limits.job.wall_minutes = 60;
  });
  cluster.edit_qos("booked", [](Qos& qos) { qos.flags = bit(QosFlag::RequiresReservation); });
  EXPECT_EQ(cluster.try_job(sized(1, 30)), "(PartitionTimeLimit)");
  EXPECT_EQ(cluster.try_job(sized(1, 30, "long")), "runs");
  EXPECT_EQ(cluster.try_job(sized(1, 61, "long")), "(QOSMaxWallDurationPerJobLimit)");
  EXPECT_EQ(cluster.view(cluster.submit(sized(1, 0, "long")).value()).job->time_limit, 60 * kMinute);
  EXPECT_FALSE(cluster.submit(sized(1, 1, "booked")));
}

// Random jobs, ends, requeues, changes of limits and crashes, judged by sums over the queue.
class LimitChaos {
 public:
  explicit LimitChaos(unsigned seed) : dice_(seed) {
    cluster_.edit_qos("other", [](Qos& qos) { qos.limits.per_user.running_jobs = 2; });
  }

  void act() {
    const auto kind = roll(100);
    const auto jobs = cluster_.records();
    const auto any = jobs.empty() ? std::string("1") : display_id(*jobs[roll(jobs.size())]);
    before_ = running_keys();
    if (kind < 40) {
      auto spec = sized(1 + roll(4), 1000, roll(4) == 0 ? "other" : "");
      if (roll(6) == 0) spec.array = roll(2) == 0 ? "1-4" : "1-4%2";
      std::ignore = cluster_.submit(spec, std::array{kAlice, kBob, kCarol}[roll(3)]);
    } else if (kind < 75) {
      cluster_.exit_one(format("n{}", 1 + roll(kNodes)), roll(8));
    } else if (kind < 80 && !any.contains('%')) {
      cluster_.run(cancel(cluster_.state(), kRoot, {jobs_named(any)}));
    } else if (kind < 85 && !any.contains('%')) {
      cluster_.run(control_jobs(cluster_.state(), kRoot, {JobVerb::Requeue, jobs_named(any)}));
    } else if (kind < 90) {
      cluster_.edit(Alice + roll(3), [&](auto& one) { one.limits.per_user.running_jobs = roll(5); });
    } else if (kind < 96) {
      cluster_.edit(std::array<AssociationId, 3>{Phys, Bio, kRootAssociation}[roll(3)],
                    [&](auto& one) { one.limits.group.tres = tres(format("cpu={}", 2 + roll(14))); });
    } else if (kind < 98) {
      cluster_.edit(Bio, [&](auto& one) { one.parent = one.parent == Phys ? kRootAssociation : Phys; });
    } else {
      cluster_.restart();
    }
    cluster_.pass(30);
  }

  // The cluster is large enough for all that the limits allow, unless there are none.
  void check() {
    const auto jobs = cluster_.records();
    std::uint32_t busy = 0;
    for (const auto& job : jobs) busy += is_active(job->state) ? allocated_cpus(job->allocation) : 0;
    for (const auto& job : jobs) {
      if (is_active(job->state) && !before_.contains(attempt_of(*job))) {
        // One of the other QOS counts towards MaxJobs without being bound by it, and may have started later.
        auto rivals = jobs;
        std::erase_if(rivals, [&](const JobPtr& other) {
          return other->qos != job->qos && job->qos == kNormalQos && !before_.contains(attempt_of(*other));
        });
        ASSERT_TRUE(has_room(rivals, *job)) << display_id(*job) << " exceeds a limit";
      }
      const auto reason = view_of(cluster_.state(), job).reason;
      if (job->state != JobState::Pending || reason == Reason::JobArrayTaskLimit) continue;
      ASSERT_EQ(reason == Reason::Limit, !has_room(jobs, *job)) << display_id(*job);
      if (reason == Reason::Limit) continue;
      ASSERT_TRUE(cluster_.state().jobs.at(job->key).queued) << display_id(*job) << " is parked on nothing";
      ASSERT_GT(busy + 4, kNodes * kCpus) << display_id(*job) << " could run";
    }
  }

 private:
  static constexpr std::uint32_t kNodes = 3;
  static constexpr std::uint32_t kCpus = 8;

  std::uint32_t roll(std::size_t sides) { return dice_() % sides; }

  std::set<AttemptId> running_keys() {
    std::set<AttemptId> keys;
    for (const auto& job : cluster_.records()) {
      if (is_active(job->state)) keys.insert(attempt_of(*job));
    }
    return keys;
  }

  // Whether the job fits beside all others that run.
  bool has_room(const std::vector<JobPtr>& jobs, const JobRecord& job) {
    const auto& directory = cluster_.state().directory;
    const auto sum = [&](auto counts, bool cpus) {
      std::uint64_t total = cpus ? job.spec->resources.tasks : 1;
      for (const auto& other : jobs) {
        if (other->key != job.key && is_active(other->state) && counts(*other))
          total += cpus ? allocated_cpus(other->allocation) : 1;
      }
      return total;
    };
    const auto* own = directory.association(job.association);
    const auto by_qos = directory.qos(job.qos)->limits.per_user.running_jobs;
    const auto is_own = [&](const JobRecord& other) {
      return other.association == job.association && (!by_qos || other.qos == job.qos);
    };
    if (sum(is_own, false) > by_qos.value_or(own->limits.per_user.running_jobs.value_or(kUnlimited))) return false;
    for (const auto* above = own; above != nullptr; above = directory.parent(*above)) {
      const auto is_below = [&](const JobRecord& other) {
        return directory.is_within(*directory.association(other.association), above->account);
      };
      if (sum(is_below, true) > find_count(above->limits.group.tres, TresType::Cpu).value_or(kUnlimited)) return false;
    }
    return true;
  }

  std::mt19937 dice_;
  AccountedCluster cluster_{limited_config(kNodes, kCpus)};
  std::set<AttemptId> before_;
};

TEST(Limits, NoneIsExceededAndNoneHoldsAJobThatHasRoom) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    LimitChaos chaos(seed);
    for (int step = 0; step < 150; ++step) {
      chaos.act();
      ASSERT_NO_FATAL_FAILURE(chaos.check()) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace sluice::core
