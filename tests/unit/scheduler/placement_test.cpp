// What a job gets on an idle cluster. Where Slurm 22.05 was asked the same, these are its answers.
#include <gtest/gtest.h>

#include "model/specialized.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

constexpr auto kUnavailable = "Requested node configuration is not available";

using Cases = std::vector<std::pair<std::string_view, std::string_view>>;

void expect_sizes(ClusterConfig config, const Cases& cases) {
  Site site(std::move(config));
  for (const auto& [options, expected] : cases) EXPECT_EQ(site.size(options), expected) << options;
}

void expect_places(Site& site, const Cases& cases) {
  for (const auto& [options, expected] : cases) EXPECT_EQ(site.place(options), expected) << options;
}

ClusterConfig threaded(Consumable consumable = Consumable::Core) {
  auto config = cluster({{.count = 2, .cores = 2, .sockets = 2, .threads = 2, .memory = 8000}});
  config.scheduling.consumable = consumable;
  return config;
}

TEST(Placement, FillsNodesInTurn) {
  expect_sizes(cluster({{3, 4}}), {{"", "n1 cpus=1 tasks=1"},
                                   {"ntasks=6", "n[1-2] cpus=4,2 tasks=4,2"},
                                   {"nodes=3 ntasks=7", "n[1-3] cpus=4,2,1 tasks=4,2,1"},
                                   {"nodes=3 ntasks=7 distribution=cyclic", "n[1-3] cpus=4,2,1 tasks=4,2,1"},
                                   {"ntasks=3 cpus-per-task=3", "n[1-3] cpus=3,3,3 tasks=1,1,1"},
                                   {"ntasks=4 mem-per-cpu=500", "n[1-2] cpus=2,2 tasks=2,2"},
                                   {"ntasks=5 spread-job", "n[1-3] cpus=2,2,1 tasks=2,2,1"},
                                   {"nodes=2 ntasks-per-node=3", "n[1-2] cpus=3,3 tasks=3,3"},
                                   {"ntasks=5 ntasks-per-node=2", "n[1-3] cpus=2,2,1 tasks=2,2,1"},
                                   {"nodes=2 mincpus=3", "n[1-2] cpus=3,3 tasks=3,3"},
                                   {"nodes=2 ntasks=15 overcommit", "n[1-2] cpus=1,1 tasks=8,7"},
                                   {"ntasks=3 cpus-per-task=2 overcommit", "n1 cpus=2 tasks=3"},
                                   {"distribution=arbitrary nodelist=n3,n1,n3", "n[1,3] cpus=1,2 tasks=1,2"}});
}

TEST(Placement, DealsTasksOverWholeNodes) {
  expect_sizes(cluster({{3, 4}}),
               {{"nodes=2 exclusive", "n[1-2] cpus=4,4 tasks=4,4"},
                {"nodes=2 cpus-per-task=2 exclusive", "n[1-2] cpus=4,4 tasks=2,2"},
                {"nodes=2 ntasks-per-node=1 exclusive", "n[1-2] cpus=4,4 tasks=1,1"},
                {"nodes=2 ntasks=5 exclusive", "n[1-2] cpus=4,4 tasks=3,2"},
                {"nodes=2 ntasks=5 exclusive distribution=block,Pack", "n[1-2] cpus=4,4 tasks=4,1"},
                {"nodes=3 ntasks=8 exclusive distribution=plane=2", "n[1-3] cpus=4,4,4 tasks=4,2,2"}});
}

TEST(Placement, RangesGetAsManyNodesAsTheyCan) {
  auto config = cluster({{6, 4}});
  auto& narrow = add_partition(config, "narrow", "ALL");
  narrow.min_nodes = 2;
  narrow.max_nodes = 3;
  Site site(config);
  expect_places(site, {{"nodes=1-4", "n[1-4]"},
                       {"nodes=1-9", "n[1-6]"},
                       {"nodes=1-4 ntasks=2", "n[1-2]"},
                       {"nodes=1-4 use-min-nodes", "n1"},
                       {"nodes=1-4 ntasks=9 use-min-nodes", "n[1-3]"},
                       {"nodes=2,4,8", "n[1-4]"},
                       {"nodes=1,4,5 ntasks=5 use-min-nodes", "n[1-4]"},
                       {"nodes=1-6 partition=narrow", "n[1-3]"},
                       {"nodes=1-6 use-min-nodes partition=narrow", "n[1-2]"}});
}

TEST(Placement, AllocatesWholeCores) {
  expect_sizes(threaded(), {{"", "n1 cpus=2 tasks=2"},
                            {"ntasks=1", "n1 cpus=2 tasks=1"},
                            {"ntasks=3", "n1 cpus=4 tasks=3"},
                            {"ntasks=2 cpus-per-task=3", "n1 cpus=6 tasks=2"},
                            {"ntasks=2 cpus-per-task=3 ntasks-per-core=1", "n1 cpus=8 tasks=2"},
                            {"ntasks=3 threads-per-core=1", "n1 cpus=6 tasks=3"},
                            {"ntasks=3 ntasks-per-core=1", "n1 cpus=6 tasks=3"},
                            {"exclusive threads-per-core=1", "n1 cpus=8 tasks=4"},
                            {"ntasks=3 ntasks-per-socket=1", "n[1-2] cpus=4,2 tasks=2,1"},
                            {"sockets-per-node=2 ntasks-per-socket=3", "n1 cpus=8 tasks=6"},
                            {"ntasks=12", "n[1-2] cpus=8,4 tasks=8,4"},
                            {"cpus-per-task=5 threads-per-core=1", kUnavailable}});
}

TEST(Placement, FollowsTheConsumableResource) {
  expect_sizes(threaded(Consumable::Cpu),
               {{"ntasks=3", "n1 cpus=3 tasks=3"}, {"ntasks=3 threads-per-core=1", "n1 cpus=6 tasks=3"}});
  expect_sizes(threaded(Consumable::Socket), {{"ntasks=1", "n1 cpus=4 tasks=1"}, {"ntasks=5", "n1 cpus=8 tasks=5"}});
  expect_sizes(threaded(Consumable::Node), {{"ntasks=9", "n[1-2] cpus=8,8 tasks=5,4"}});
  auto one_each = threaded();
  one_each.scheduling.one_task_per_core = true;
  expect_sizes(one_each, {{"ntasks=2", "n1 cpus=4 tasks=2"}});
}

TEST(Placement, AlternatesBetweenSockets) {
  Site site(threaded());
  EXPECT_EQ(site.shares("ntasks=3")[0].cpu_ids.to_string(), "0-1,4-5");
  EXPECT_EQ(site.shares("ntasks=4 distribution=block:block")[0].cpu_ids.to_string(), "0-3");
  EXPECT_EQ(site.shares("cpus-per-task=4")[0].cpu_ids.to_string(), "0-3");
}

TEST(Placement, ACpuMayBeACore) {
  auto config = threaded();
  config.nodes[0].cpus = 4;
  Site site(config);
  const auto& share = site.running[site.submit("ntasks=3 nodelist=n1")].allocation.shares[0];
  EXPECT_EQ(share.cpus, 3U);
  EXPECT_EQ(share.cpu_ids.to_string(), "0-5");
  EXPECT_EQ(site.scheduler.load(0).cpus, 3U);
}

TEST(Placement, HandlesNodesOfManyCpus) {
  Site site(cluster({{.cores = 96, .sockets = 2, .threads = 2}}));
  site.submit("ntasks=300");
  EXPECT_EQ(site.place("ntasks=84"), "n1");
  EXPECT_EQ(site.place("ntasks=85"), "(Resources)");
}

TEST(Placement, CountsMemory) {
  Site site(threaded());
  EXPECT_EQ(site.shares("ntasks=1 mem-per-cpu=100")[0].memory, 200U);
  EXPECT_EQ(site.shares("ntasks=3 threads-per-core=1 mem-per-cpu=100")[0].memory, 300U);
  EXPECT_EQ(site.shares("exclusive mem-per-cpu=100")[0].memory, 800U);
  EXPECT_EQ(site.shares("mem=0")[0].memory, 8000U);
  site.submit("nodes=2 mem=6000");
  expect_places(site, {{"mem=2000", "n1"}, {"mem=2001", "(Resources)"}, {"mem=0", "(Resources)"}});
}

TEST(Placement, UncountedMemoryMustOnlyFitTheNode) {
  auto config = cluster({{1, 2}});
  config.scheduling.memory_is_consumable = false;
  Site site(config);
  site.submit("mem=1000");
  EXPECT_EQ(site.place("mem=1000"), "n1");
  EXPECT_EQ(site.size("mem=1001"), "Memory specification can not be satisfied");
}

TEST(Placement, PrefersLightNodesThenTheTightestFit) {
  Site site(cluster({{.cores = 8, .weight = 9}, {.cores = 4}, {.cores = 2}}));
  expect_places(site, {{"", "n3"},
                       {"ntasks=3", "n2"},
                       {"ntasks=6", "n[2-3]"},
                       {"nodes=1 ntasks=6", "n1"},
                       {"nodes=2 ntasks=12", "n[1-2]"}});
  site.submit("ntasks=3");
  EXPECT_EQ(site.place(""), "n2");
}

TEST(Placement, LeastLoadedFindsTheEmptiestOfManyNodes) {
  auto config = cluster({{100, 4}});
  config.partitions[0].least_loaded = true;
  Site site(config);
  site.submit("array=100");
  for (NodeIndex node = 0; node < 100; ++node) EXPECT_EQ(site.scheduler.load(node).cpus, 1U);
}

TEST(Placement, ObeysNodeLists) {
  Site site(cluster({{6, 2}}));
  site.submit("nodelist=n3 exclusive");
  expect_places(site, {{"nodelist=n[2,4]", "n[2,4]"},
                       {"nodes=2 exclude=n1", "n[2,4]"},
                       {"nodes=3 nodelist=n6 exclude=n2", "n[1,4,6]"},
                       {"ntasks=3 nodelist=n6", "n[1,6]"},
                       {"nodes=1 nodelist=n[3-4]", "n4"},
                       {"nodelist=n[3-4]", "(Resources)"},
                       {"nodes=3 contiguous", "n[4-6]"},
                       {"nodes=2 contiguous nodelist=n6", "n[5-6]"},
                       {"ntasks=5 contiguous", "n[4-6]"},
                       {"nodes=4 contiguous", "(Resources)"}});
}

ClusterConfig featured() {
  return cluster({{.features = "intel,ib,rack1"},
                  {.features = "intel,ssd,rack2"},
                  {.features = "amd,ib,rack2"},
                  {.features = "arm,ssd,rack3"}});
}

TEST(Placement, MeetsConstraints) {
  Site site(featured());
  expect_places(site, {{"constraint=intel&ssd", "n2"},
                       {"nodes=2 constraint=(intel&ib)|(arm&ssd)", "n[1,4]"},
                       {"nodes=2 constraint=[rack1|rack2|rack3]", "n[2-3]"},
                       {"constraint=ssd&[rack1|rack3]", "n4"},
                       {"constraint=[intel*2&arm*1]", "n[1-2,4]"},
                       {"constraint=[intel*1&rack1*1]", "n[1-2]"},
                       {"nodes=2 constraint=arm*1", "n[1,4]"},
                       {"constraint=[ib*1&ssd*1] nodelist=n3", "n[2-3]"},
                       {"prefer=ssd", "n2"},
                       {"prefer=ssd constraint=rack3|rack1", "n4"},
                       {"prefer=arm constraint=ib", "n1"}});
  site.submit("nodelist=n4");
  EXPECT_EQ(site.place("prefer=arm"), "n1");
  EXPECT_EQ(site.running[site.submit("nodes=3 batch=amd")].allocation.batch_share, 2U);
}

TEST(Placement, APartitionMayHaveItsOwnUnitAndLimitForSockets) {
  auto config = threaded();
  add_partition(config, "sockets", "n1").select_parameters = "CR_SOCKET";
  add_partition(config, "thin", "n2").max_cpus_per_socket = 2;
  Site site(config);
  EXPECT_EQ(site.shares("partition=thin cpus-per-task=4")[0].cpu_ids.to_string(), "0-1,4-5");
  site.submit("partition=thin ntasks=3");
  EXPECT_EQ(site.place("partition=thin"), "(Resources)");
  site.submit("nodelist=n1");
  EXPECT_EQ(site.shares("partition=sockets ntasks=1")[0].cpu_ids.to_string(), "4-7");
  EXPECT_EQ(site.place("partition=sockets ntasks=5"), "(Resources)");
}

TEST(Placement, KeepsSpecializedCpusAndMemoryFromJobs) {
  auto config = cluster({{.cores = 4, .sockets = 2, .threads = 2, .memory = 8000}});
  config.nodes[0].specialized_cpus = last_threads({2, 4, 2}, 6);
  config.nodes[0].specialized_memory = 1000;
  EXPECT_EQ(Site(config).size("core-spec=1"), "--core-spec and --thread-spec need AllowSpecResourcesUsage=YES");
  config.scheduling.jobs_may_specialize = true;
  Site site(config);
  const auto whole = site.shares("exclusive mem=0")[0];
  EXPECT_EQ(whole.cpu_ids.to_string(), "0-5,8-11");
  EXPECT_EQ(whole.memory, 7000U);
  EXPECT_EQ(site.size("cpus-per-task=11"), "CPU count per node can not be satisfied");
  EXPECT_EQ(site.size("core-spec=0 ntasks=16"), "n1 cpus=16 tasks=16");
  EXPECT_EQ(site.size("thread-spec=2"), "n1 cpus=14 tasks=14");
  site.submit("core-spec=7");
  EXPECT_EQ(site.place(""), "(Resources)");
}

TEST(Check, RefusesWhatNoNodesCouldGive) {
  expect_sizes(threaded(), {{"cpus-per-task=9", "CPU count per node can not be satisfied"},
                            {"ntasks-per-node=9", "CPU count per node can not be satisfied"},
                            {"mem=8001", "Memory specification can not be satisfied"},
                            {"cpus-per-task=2 mem-per-cpu=4001", "Memory specification can not be satisfied"},
                            {"tmp=1", "Temporary disk specification can not be satisfied"},
                            {"sockets-per-node=3", "Socket, core and/or thread specification can not be satisfied"},
                            {"threads-per-core=4", "Socket, core and/or thread specification can not be satisfied"},
                            {"nodes=3", "Node count specification invalid"},
                            {"ntasks=17", "More processors requested than permitted"},
                            {"nodes=1 ntasks=9", kUnavailable},
                            {"nodes=1 ntasks=2 ntasks-per-node=1", kUnavailable},
                            {"exclusive mem-per-cpu=2000", kUnavailable},
                            {"exclude=n[1-2]", kUnavailable},
                            {"nodelist=n7", "Invalid node name specified"},
                            {"nodelist=n1 exclude=n1", "Invalid node name specified"},
                            {"gres=gpu:1", "Invalid generic resource (gres) specification"},
                            {"licenses=matlab", "Invalid license specification"}});
  expect_sizes(featured(), {{"constraint=sparc", "Invalid feature specification"},
                            {"prefer=sparc", "Invalid preferred feature specification"},
                            {"constraint=amd&ssd", kUnavailable},
                            {"nodes=3 constraint=intel", kUnavailable},
                            {"nodes=1 constraint=intel*2", kUnavailable}});
}

TEST(Check, SurvivesTheLargestNumbers) {
  Site site(threaded());
  for (const auto member : {&Resources::tasks, &Resources::cpus_per_task, &Resources::tasks_per_node,
                            &Resources::min_cpus_per_node, &Resources::min_nodes}) {
    auto choice = site.choice({});
    choice.resources.*member = kUnlimited;
    choice.resources.memory_per_cpu = ~Megabytes{0};
    EXPECT_FALSE(site.scheduler.check(choice));
    choice.resources.memory_per_cpu.reset();
    EXPECT_FALSE(site.scheduler.check(choice));
  }
}

TEST(Check, TrustsANodeThatHasNotReportedItsMemory) {
  Site site(cluster({{.memory = 0}}));
  EXPECT_TRUE(site.scheduler.check(site.choice(ask("mem=99999999"))));
}

}  // namespace
}  // namespace sluice::scheduler
