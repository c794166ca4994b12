#include "config/site.h"

namespace sluice::config {
namespace {

using PartitionLines = Site;
using enum PartitionVerb;

TEST_F(PartitionLines, ReadsKeysDefaultsAndSets) {
  const auto config = accept(
      "PartitionName=DEFAULT MaxTime=4:00:01 Nodes=ends,b1 DefMemPerNode=7\n"
      "PartitionName=p AllowGroups=\"x,y\" AllowQos=all Shared=exclusive Priority=5 DefMemPerCPU=3 \\\n"
      "  MaxNodes=INFINITE State=drain OverTimeLimit=2\n"
      "NodeName=a[1-3],b1\nNodeSet=ends Nodes=a1,a3");
  const PartitionConfig& partition = config.partitions.at(0);
  EXPECT_EQ(partition.node_list, "a[1,3],b1");
  EXPECT_EQ(partition.node_sets, "ends");
  EXPECT_EQ(partition.max_time, (4 * 60 + 1) * 60);
  EXPECT_EQ(partition.over_time_limit, 120);
  EXPECT_EQ(partition.max_nodes, kUnlimited);
  EXPECT_EQ(join(partition.allow_groups), "x,y");
  EXPECT_TRUE(partition.allow_qos.empty());
  EXPECT_EQ(partition.over_subscribe, OverSubscribe::Exclusive);
  EXPECT_EQ(partition.state, PartitionState::Drain);
  EXPECT_EQ(partition.priority_tier, 5);
  EXPECT_EQ(partition.priority_job_factor, 5);
  EXPECT_EQ(partition.memory.default_per_cpu, 3);
  EXPECT_FALSE(partition.memory.default_per_node || partition.disable_root_jobs);
}

TEST_F(PartitionLines, SettlesConflictsAsSlurmDoes) {
  const auto config = accept(
      "PartitionName=a Default=YES MaxTime=10 DefaultTime=20\n"
      "PartitionName=b Default=YES DefMemPerNode=20 DefMemPerCPU=10 AllowAccounts=x DenyAccounts=x");
  EXPECT_FALSE(config.partitions.at(0).is_default);
  EXPECT_EQ(config.partitions.at(0).default_time, 0);
  EXPECT_TRUE(config.partitions.at(1).is_default);
  EXPECT_EQ(config.partitions.at(1).memory.default_per_node, 20);
  EXPECT_TRUE(config.partitions.at(1).deny_accounts.empty());
}

TEST_F(PartitionLines, RefusesWrongLines) {
  EXPECT_EQ(problems("PartitionName=p \\\n Nodes=n[1-6]"),
            "slurm.conf:2: error: partition p: no NodeName line defines n[5-6]");
  EXPECT_EQ(problems("PartitionName=main Default=YES"),
            "slurm.conf:3: error: PartitionName=main: already defined at slurm.conf:1");
  for (const char* line : {"PartitionName=a,b", "PartitionName=p MaxTime=soon", "PartitionName=p OverSubscribe=FORCE:x",
                           "PartitionName=p AllocNodes=x["}) {
    EXPECT_TRUE(problems(line).starts_with("slurm.conf:1: error: ")) << line;
  }
}

TEST_F(PartitionLines, CreatesUpdatesAndDeletes) {
  auto config = accept(kSmallCluster);
  ASSERT_TRUE(edit_partition(config, {Create, "lab", {{"nodes", "n[3-4]"}, {"MaxTime", "2:00:00"}}}));
  ASSERT_TRUE(edit_partition(config, {Update, "lab", {{"Default", "YES"}}}));
  EXPECT_FALSE(find_partition(config, "main")->is_default);
  EXPECT_EQ(find_partition(config, "lab")->node_list, "n[3-4]");
  EXPECT_EQ(find_partition(config, "lab")->max_time, 7200);
  ASSERT_TRUE(edit_partition(config, {Delete, "lab", {}}));
  EXPECT_EQ(find_partition(config, "lab"), nullptr);
}

TEST_F(PartitionLines, AddsAndRemovesNodes) {
  auto config = accept(kSmallCluster);
  const auto after = [&](const Setting& change) {
    EXPECT_TRUE(edit_partition(config, {Update, "main", {change}}));
    return config.partitions.at(0).node_list;
  };
  EXPECT_EQ(after({"Nodes-", "n[2-3]"}), "n[1,4]");
  EXPECT_EQ(after({"Nodes+", "n[1-2]"}), "n[1-2,4]");
  EXPECT_EQ(after({"Nodes", "+n3,-n[1-2]"}), "n[3-4]");
  EXPECT_EQ(after({"Nodes", ""}), "");
}

TEST_F(PartitionLines, AFailedEditChangesNothing) {
  auto config = accept(kSmallCluster);
  const auto refusal = [&](const Setting& change) {
    return edit_partition(config, {Update, "main", {{"State", "DOWN"}, change}}).error();
  };
  EXPECT_EQ(refusal({"Nodes", "n9"}).code, ErrorCode::InvalidNodeName);
  EXPECT_EQ(refusal({"TRESBillingWeights", "CPU=x"}).detail,
            "TRESBillingWeights: CPU needs a weight of at most 4294967295");
  EXPECT_EQ(refusal({"MaxTim", "5"}).detail, "unknown key 'MaxTim' for a partition; did you mean MaxTime?");
  EXPECT_FALSE(edit_partition(config, {Create, "main", {}}));
  EXPECT_FALSE(edit_partition(config, {Create, "a b", {}}));
  EXPECT_EQ(edit_partition(config, {Delete, "Main", {}}).error().code, ErrorCode::InvalidPartition);
  ASSERT_EQ(config.partitions.size(), 1);
  EXPECT_EQ(config.partitions[0].state, PartitionState::Up);
  EXPECT_EQ(config.partitions[0].node_list, "n[1-4]");
}

}  // namespace
}  // namespace sluice::config
