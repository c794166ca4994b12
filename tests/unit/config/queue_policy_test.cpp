#include "config/site.h"
#include "model/job_tres.h"

namespace sluice::config {
namespace {

using QueuePolicy = Site;

TEST_F(QueuePolicy, ReadsWeightsOfResources) {
  const auto weights = accept("PriorityWeightTRES=CPU=0,Mem=.03,GRES/gpu:A100=-1000").priority.tres_weights;
  ASSERT_EQ(weights.size(), 2);
  EXPECT_EQ(to_string(weights[0].tres), "mem");
  EXPECT_DOUBLE_EQ(weights[0].weight, 0.03);
  EXPECT_EQ(to_string(weights[1].tres), "gres/gpu:A100");
  EXPECT_DOUBLE_EQ(weights[1].weight, -1000);
}

TEST_F(QueuePolicy, TakesOldNamesOfFlags) {
  const auto config = accept(
      "SchedulerParameters=preempt_youngest_first,bf_shortest_first SlurmctldParameters=preempt_send_user_signal\n"
      "PreemptExemptTime=-1");
  EXPECT_TRUE(config.preemption.youngest_first && config.preemption.send_user_signal);
  EXPECT_EQ(config.preemption.exempt_time, 0);
  EXPECT_EQ(config.scheduling.backfill_depth, 1);
}

TEST_F(QueuePolicy, BillsByEachRule) {
  const auto held = parse_tres_list("cpu=4,mem=24G,gres/gpu=1,license/cad=1").value();
  for (const auto& [flag, billing] : {std::pair("FAIR_TREE", 15.5), {"MAX_TRES", 6.5}, {"MAX_TRES_GRES", 11.5}}) {
    const auto config = accept(
        format("PriorityFlags={}\nPartitionName=p TRESBillingWeights=CPU=1,Mem=.25g,GRES/GPU=5,License/cad=.5", flag));
    EXPECT_EQ(billing_of(config, config.partitions.back(), held), billing) << flag;
  }
}

TEST_F(QueuePolicy, RefusesWhatIsWrongOrMissing) {
  for (const std::string_view line :
       {"PriorityWeightTRES=CPU", "PriorityWeightTRES=CPU=nan", "PriorityWeightTRES=Energy=1",
        "PartitionName=p TRESBillingWeights=Mem=1X", "PriorityFlags=INCR_ONLY", "PreemptMode=SUSPEND",
        "PreemptMode=CANCEL,REQUEUE", "PreemptType=preempt/partition_prio", "PreemptParameters=reclaim_licenses",
        "PreemptType=preempt/partition_prio PreemptMode=CANCEL\nPartitionName=low PreemptMode=SUSPEND"}) {
    EXPECT_NE(problems(line), "") << line;
    EXPECT_FALSE(load_for_daemon(path())) << line;
  }
}

}  // namespace
}  // namespace sluice::config
