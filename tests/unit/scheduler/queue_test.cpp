// Who starts when: order, backfill, sharing, reasons and estimates.
#include <gtest/gtest.h>

#include "base/text.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

TEST(Order, GoesByTierThenPriorityThenArrival) {
  auto config = cluster({{}});
  add_partition(config, "urgent", "ALL").priority_tier = 2;
  Site site(config);
  auto holder = site.submit("");
  const auto first = site.submit("");
  const auto second = site.submit("");
  const auto important = site.submit("priority=9");
  const auto urgent = site.submit("partition=urgent");
  for (const auto next : {urgent, important, first, second}) {
    site.end(holder);
    EXPECT_EQ(site.where(holder = next), "n1");
  }
}

TEST(Order, AJobOfSeveralPartitionsTakesTheBestThatHasRoom) {
  auto config = cluster({{2}});
  add_partition(config, "common", "n1");
  add_partition(config, "owner", "n2").priority_tier = 10;
  Site site(config);
  EXPECT_EQ(site.running[site.submit("partition=common,owner")].allocation.partition, "owner");
  const auto second = site.submit("partition=common,owner");
  const auto third = site.submit("partition=owner,common");
  EXPECT_EQ(site.where(third), "(Resources)");
  site.end(second);
  EXPECT_EQ(site.running[third].allocation.partition, "common");
}

TEST(Order, AnArrayStartsNoMoreThanItsCopies) {
  Site site(cluster({{2, 4}}));
  const auto array = site.enqueue({ask("array=100")});
  site.scheduler.set_copies(array, 0);
  EXPECT_TRUE(site.run().empty());
  site.scheduler.set_copies(array, 100);
  EXPECT_EQ(site.run().size(), 8U);
  site.remove(site.running.begin()->first);
  EXPECT_EQ(site.run().size(), 1U);
}

class Backfill : public testing::Test {
 protected:
  Site site{cluster({{3}})};
  JobKey holder = site.submit("nodelist=n1 time=60");
  JobKey top = site.submit("nodes=3 time=60");
};

TEST_F(Backfill, LetsPassOnlyWhatEndsInTime) {
  EXPECT_EQ(site.where(site.submit("time=61")), "(Priority)");
  EXPECT_EQ(site.where(site.submit("")), "(Priority)");
  EXPECT_EQ(site.where(site.submit("time=60")), "n2");
  EXPECT_EQ(site.where(top), "(Resources)");
}

TEST_F(Backfill, CutsALimitToTheGap) {
  site.now += 90;
  EXPECT_EQ(site.where(site.submit("time=300 time-min=59")), "(Priority)");
  EXPECT_EQ(site.running[site.submit("time=300 time-min=10")].time_limit, 58 * kMinute);
  EXPECT_EQ(site.running[site.submit("time=20 time-min=10")].time_limit, 20 * kMinute);
}

TEST_F(Backfill, ProtectsJobsBehindTheFirst) {
  site.end(top);
  site.submit("nodelist=n[1-2] time=60");
  site.submit("nodes=3 time=60");
  EXPECT_EQ(site.place("time=121"), "(Priority)");
  EXPECT_EQ(site.place("time=120"), "n3");
}

TEST_F(Backfill, OpensTheGapWhenThePromiseGoes) {
  const auto blocked = site.submit("time=61");
  site.end(top);
  EXPECT_EQ(site.where(blocked), "n2");
}

TEST_F(Backfill, PullsThePromiseForwardAfterAnEarlyEnd) {
  site.submit("time=10");
  site.end(holder);
  EXPECT_EQ(site.scheduler.waiting(top, site.now).expected_start, kMorning + 10 * kMinute);
  EXPECT_EQ(site.place("time=11"), "(Priority)");
}

TEST_F(Backfill, FollowsALimitThatIsRaised) {
  const auto blocked = site.submit("time=90");
  site.running[holder].end_time += 30 * kMinute;
  site.scheduler.occupy(site.running[holder]);
  EXPECT_EQ(site.run(), std::vector{blocked});
}

TEST_F(Backfill, WaitsForAJobThatOutlivesItsLimit) {
  site.now += 61 * kMinute;
  EXPECT_EQ(site.place("time=1"), "(Priority)");
  EXPECT_EQ(site.scheduler.waiting(top, site.now).expected_start, site.now + 1);
}

TEST_F(Backfill, EstimatesStarts) {
  const auto array = site.submit("nodes=2 time=90 array=2");
  const auto last = site.submit("nodes=3 time=5");
  EXPECT_EQ(site.scheduler.waiting(top, site.now).expected_nodes, "n[1-3]");
  EXPECT_EQ(site.scheduler.waiting(array, site.now).expected_start, kMorning + 120 * kMinute);
  EXPECT_EQ(site.scheduler.waiting(last, site.now).expected_start, kMorning + 300 * kMinute);
  const auto trial = [&](std::string_view options) {
    const auto start = site.scheduler.estimate(site.candidate({ask(options)}), site.now).value();
    return format("{} in {}", start.components[0].allocation.node_list, (start.time - kMorning) / kMinute);
  };
  EXPECT_EQ(trial("time=5"), "n2 in 0");
  EXPECT_EQ(trial("time=100"), "n3 in 120");
  EXPECT_EQ(trial("time=100 priority=2"), "n2 in 0");
  EXPECT_TRUE(site.run().empty());
}

TEST_F(Backfill, DoesNotWaitForNodesThatAreDown) {
  const auto blocked = site.submit("");
  const auto listed = site.submit("nodelist=n3");
  site.scheduler.set_usable(2, false);
  EXPECT_EQ(site.run(), std::vector{blocked});
  EXPECT_EQ(site.where(top), "(" + std::string(reason_name(Reason::NodesNotAvailable)) + ")");
  EXPECT_EQ(site.where(listed), "(ReqNodeNotAvail, UnavailableNodes:n3)");
  EXPECT_EQ(site.place(""), "(Resources)");
  EXPECT_FALSE(site.scheduler.estimate(site.candidate({ask("nodes=3")}), site.now));
}

TEST(Forecast, GivesATimeToJobsBehindThePlan) {
  auto config = cluster({{2, 2}});
  config.scheduling.backfill_depth = 2;
  Site site(config);
  site.submit("ntasks=4 time=60");
  const auto array = site.submit("ntasks=4 time=10 array=5");
  const auto half = site.submit("ntasks=2 time=20");
  const auto last = site.submit("time=20");
  const auto minutes = [&](JobKey key) {
    return (site.scheduler.waiting(key, site.now).expected_start - kMorning) / kMinute;
  };
  EXPECT_EQ(minutes(half), 110);
  EXPECT_EQ(minutes(last), 120);
  site.scheduler.set_copies(array, 3);
  EXPECT_EQ(minutes(last), 100);
}

TEST(Unlimited, JobsDoNotStarveAWideOne) {
  Site site(cluster({{2}}));
  site.submit("nodelist=n1");
  site.submit("nodelist=n1");
  const auto wide = site.submit("nodes=2");
  EXPECT_EQ(site.place(""), "(Priority)");
  EXPECT_EQ(site.place("time=100000"), "n2");
  EXPECT_EQ(site.scheduler.waiting(wide, site.now).expected_start, 0);
}

TEST(Promises, HoldOnlyTheCoresAndMemoryThatTheJobNeeds) {
  Site site(cluster({{1, 4}}));
  site.submit("mem=600 time=10");
  site.submit("mem=700 time=10");
  EXPECT_EQ(site.place("ntasks=3 mem=300"), "n1");
  EXPECT_EQ(site.place("mem=301"), "(Priority)");
  EXPECT_EQ(site.place("mem=400 time=10"), "n1");
}

TEST(Builtin, LetsNoJobPassInItsPartition) {
  auto config = cluster({{3}});
  config.scheduling.backfill = false;
  add_partition(config, "side", "n3");
  Site site(config);
  site.submit("time=60");
  const auto top = site.submit("nodelist=n1 time=60");
  const auto second = site.submit("time=1");
  EXPECT_EQ(site.where(second), "(Priority)");
  EXPECT_EQ(site.place("partition=side"), "n3");
  site.end(top);
  EXPECT_EQ(site.where(second), "n2");
}

TEST(Sharing, AUsersNodeAdmitsOnlyThatUser) {
  Site site(cluster({{1, 4}}));
  const auto owner = site.submit("exclusive=user uid=1 time=60");
  const auto stranger = site.submit("uid=2 time=5");
  const auto own = site.submit("uid=1 time=5");
  EXPECT_EQ(site.where(stranger), "(Resources)");
  EXPECT_EQ(site.where(own), "n1");
  EXPECT_EQ(site.scheduler.load(0).exclusive_owner, 1U);
  site.end(owner);
  EXPECT_EQ(site.where(stranger), "n1");
  EXPECT_EQ(site.place("exclusive=user uid=1"), "(Resources)");
}

TEST(Sharing, APartitionCapsItsCpusOnANode) {
  auto config = cluster({{1, 4}});
  add_partition(config, "thin", "ALL").max_cpus_per_node = 2;
  Site site(config);
  site.submit("");
  site.submit("partition=thin ntasks=2");
  EXPECT_EQ(site.place("partition=thin"), "(Resources)");
  EXPECT_EQ(site.place(""), "n1");
  EXPECT_FALSE(site.scheduler.check(site.choice(ask("cpus-per-task=3"), "thin")));
}

TEST(Sharing, WillingJobsShareCpusButNotMemory) {
  auto config = cluster({{2, 2}});
  config.partitions[0].over_subscribe = OverSubscribe::Yes;
  config.partitions[0].jobs_per_resource = 2;
  Site site(config);
  EXPECT_EQ(site.where(site.submit("ntasks=2 oversubscribe mem=600")), "n1");
  EXPECT_EQ(site.place("ntasks=2 oversubscribe"), "n2");
  site.submit("ntasks=2");
  EXPECT_EQ(site.place("ntasks=2"), "(Resources)");
  EXPECT_EQ(site.place("ntasks=2 oversubscribe mem=600"), "(Resources)");
  EXPECT_EQ(site.where(site.submit("ntasks=2 oversubscribe")), "n1");
  EXPECT_EQ(site.place("oversubscribe"), "(Resources)");
  EXPECT_EQ(site.scheduler.load(0).cpus, 2U);
}

TEST(Occupy, ASuspendedJobKeepsOnlyItsMemory) {
  Site site(cluster({{1, 2}}));
  auto& job = site.running[site.submit("ntasks=2 mem=600")];
  job.state = JobState::Suspended;
  site.scheduler.occupy(job);
  EXPECT_EQ(site.place("mem=500"), "(Resources)");
  const auto guest = site.submit("ntasks=2 mem=400");
  EXPECT_EQ(site.where(guest), "n1");
  job.state = JobState::Running;
  site.scheduler.occupy(job);
  site.end(guest);
  EXPECT_EQ(site.scheduler.load(0).cpus, 2U);
}

TEST(Occupy, ACompletingJobHoldsOnlyTheNodesThatStillRunIt) {
  Site site(cluster({{2}}));
  auto& job = site.running[site.submit("nodes=2")];
  job.state = JobState::Cancelled;
  job.completing = IndexSet::of(0);
  site.scheduler.occupy(job);
  EXPECT_EQ(site.place(""), "n2");
}

TEST(Heterogeneous, ComponentsStartTogetherOrNotAtAll) {
  Site site(cluster({{3}}));
  const auto holder = site.submit("nodelist=n1 time=10");
  const auto leader = site.submit({ask("nodes=2 time=5"), ask("nodelist=n1 time=5")});
  EXPECT_EQ(site.running.size(), 1U);
  EXPECT_EQ(site.scheduler.waiting(leader, site.now).expected_start, kMorning + 10 * kMinute);
  EXPECT_EQ(site.place("time=11"), "(Priority)");
  site.end(holder);
  EXPECT_EQ(site.where(leader), "n[2-3]");
  EXPECT_EQ(site.running.rbegin()->second.allocation.node_list, "n1");
}

TEST(Heterogeneous, ComponentsThatFitOnlyInTurnHoldUpNobody) {
  for (const char* component : {"exclusive time=1", "exclusive"}) {
    Site site(cluster({{2}}));
    site.scheduler.set_usable(1, false);
    site.submit({ask(component), ask(component)});
    EXPECT_EQ(site.place("time=5"), "n1");
  }
}

TEST(Heterogeneous, ABriefOneIsPromisedNodesThatAreLongInComing) {
  Site site(cluster({{2}}));
  site.submit("nodelist=n2 time=1000");
  site.submit({ask("exclusive time=1"), ask("exclusive time=1")});
  EXPECT_EQ(site.place("time=3000"), "(Priority)");
}

TEST(Work, ALongQueueThatCannotStartIsNotWalked) {
  Site site(cluster({{2}}));
  site.submit("time=10");
  site.submit("nodes=2 time=10");
  for (int job = 0; job < 20'000; ++job)
    site.enqueue({{.resources = {.memory_per_node = 1 + job % 999}, .limit = 3600 + job}});
  const auto brief = site.submit("mem=5 time=1");
  ASSERT_EQ(site.where(brief), "n2");
  site.remove(brief);
  // Trying each job would take several calls.
  EXPECT_FALSE(site.scheduler.next_start(site.now));
  EXPECT_FALSE(site.scheduler.has_work());
}

}  // namespace
}  // namespace sluice::scheduler
