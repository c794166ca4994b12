#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/job_environment.h"
#include "steps/fixtures.h"

namespace sluice::steps {
namespace {

using wire::StepSharing;

std::string on_three_nodes(const wire::PartSpec& part) {
  return outcome(allocator_for({4, 4, 4}).allocate(step_of(part)));
}
std::string where(const Resources& resources) { return on_three_nodes({.resources = resources}); }

std::string variable(const wire::StepLaunch& launch, std::string_view name, std::size_t part = 0) {
  const auto& variables = launch.spec.parts[part].variables;
  const auto found = std::ranges::find(variables, name, variable_name);
  return found == variables.end() ? "unset" : found->substr(name.size() + 1);
}

TEST(Layout, SpreadsTasksAsSlurmDoes) {
  EXPECT_EQ(where({}), "n1 n2 n3");
  EXPECT_EQ(where({.tasks = 2}), "n1 n2");
  EXPECT_EQ(where({.tasks = 7}), "n1 n1 n1 n2 n2 n3 n3");
  EXPECT_EQ(where({.min_nodes = 1, .max_nodes = 2, .tasks = 5}), "n1 n1 n1 n2 n2");
  EXPECT_EQ(where({.cpus_per_task = 2}), "n1 n1 n2 n2 n3 n3");
  EXPECT_EQ(where({.cpus_per_task = 3}), "n1 n2 n3");
  EXPECT_EQ(where({.tasks_per_node = 2}), "n1 n1 n2 n2 n3 n3");
  EXPECT_EQ(where({.tasks = 7, .distribution = "cyclic"}), "n1 n2 n3 n1 n2 n3 n1");
  EXPECT_EQ(where({.tasks = 8, .distribution = "plane=2"}), "n1 n1 n2 n2 n3 n3 n1 n1");
  EXPECT_EQ(where({.tasks = 5, .distribution = "block,Pack"}), "n1 n1 n1 n2 n3");
  EXPECT_EQ(where({.required_nodes = "n3,n1,n3,n2", .distribution = "arbitrary"}), "n3 n1 n3 n2");
  EXPECT_EQ(where({.tasks = 14, .overcommit = true}), "n1 n1 n1 n1 n1 n2 n2 n2 n2 n2 n3 n3 n3 n3");
}

TEST(Layout, ChoosesNodes) {
  EXPECT_EQ(where({.required_nodes = "n3"}), "n3");
  EXPECT_EQ(where({.min_nodes = 2, .max_nodes = 2, .required_nodes = "n3"}), "n1 n3");
  EXPECT_EQ(where({.tasks = 1, .required_nodes = "n[2-3]"}), "n2");
  EXPECT_EQ(where({.excluded_nodes = "n1,elsewhere"}), "n2 n3");
  EXPECT_EQ(where({.constraint = "on_n2"}), "n2");
  EXPECT_EQ(on_three_nodes({.relative = 1}), "n2 n3");
  EXPECT_EQ(outcome(allocator_for({1, 4}).allocate(step_of({.resources = {.min_nodes = 1, .tasks = 3}}))), "n2 n2 n2");
}

TEST(Refusal, NamesWhatCanNeverFit) {
  EXPECT_EQ(where({.tasks = 13}), "More processors requested than permitted");
  EXPECT_EQ(where({.cpus_per_task = 5}), "More processors requested than permitted");
  EXPECT_EQ(where({.tasks = 6, .required_nodes = "n2"}), "More processors requested than permitted");
  EXPECT_EQ(where({.min_nodes = 4}), "Only allocated 3 nodes asked for 4");
  EXPECT_EQ(where({.memory_per_node = 500}), "Memory required by task is not available");
  EXPECT_EQ(where({.required_nodes = "n9"}), "Requested node configuration is not available");
  EXPECT_EQ(where({.tasks = 4'000'000'000, .overcommit = true}), "Task count specification invalid");
  EXPECT_EQ(where({.constraint = "absent"}), "Invalid feature specification");
  EXPECT_TRUE(where({.tres_per_node = "gres/gpu:1"}).starts_with("Invalid generic resource"));
  EXPECT_TRUE(on_three_nodes({.relative = 3}).contains("(3+1>3)"));
  EXPECT_TRUE(on_three_nodes({.het_offset = 1}).contains("exceeds highest hetjob index (1 > 0)"));
}

TEST(Sharing, StepsWaitForThoseThatHoldTheirNodes) {
  auto allocator = allocator_for({2, 2});
  const auto first = granted(allocator.allocate(step_of({.resources = {.required_nodes = "n1"}})));
  const auto second = granted(allocator.allocate(step_of({.resources = {.tasks = 1}, .exact = true})));
  EXPECT_EQ(first.layout.places[0].cpus, 2);
  EXPECT_EQ(second.layout.places[0].node, "n2");
  EXPECT_EQ(outcome(allocator.allocate(step_of({}))), "waits for 0 1");
  EXPECT_EQ(outcome(allocator.allocate(step_of({.resources = {.required_nodes = "n2"}}))), "waits for 1");
  EXPECT_EQ(outcome(allocator.allocate(step_of({.sharing = StepSharing::Overlap}))), "n1 n2");
  EXPECT_EQ(outcome(allocator.allocate(step_of({.sharing = StepSharing::ExternalLauncher}))), "n1 n2");
  allocator.release(first.layout);
  allocator.release(second.layout);
  EXPECT_EQ(granted(allocator.allocate(step_of({}))).layout.id, 4);
}

TEST(Sharing, MemoryIsHeldOnlyIfAsked) {
  auto allocator = allocator_for({4});
  const auto one_cpu = [&](Megabytes memory, bool inherited) {
    return outcome(allocator.allocate(
        step_of({.resources = {.tasks = 1, .memory_per_node = memory}, .exact = true, .memory_inherited = inherited})));
  };
  EXPECT_EQ(one_cpu(400, true), "n1");
  EXPECT_EQ(one_cpu(300, false), "n1");
  EXPECT_EQ(one_cpu(200, false), "waits for 0 1");
  EXPECT_EQ(one_cpu(0, false), "n1");
}

TEST(Cores, AreSharedByTasksUnlessOneTaskToACoreIsAsked) {
  const auto cpus = [](const Resources& resources, const NodeSettings& settings = {}) {
    auto allocator = allocator_for({8}, 2, settings);
    return granted(allocator.allocate(step_of({.resources = resources, .exact = true}))).layout.places[0].cpus;
  };
  EXPECT_EQ(cpus({.tasks = 2, .cpus_per_task = 3}), 6);
  EXPECT_EQ(cpus({.tasks = 2, .cpus_per_task = 3, .tasks_per_core = 1}), 8);
  EXPECT_EQ(cpus({.tasks = 2, .threads_per_core = 1}), 4);
  EXPECT_EQ(cpus({.tasks = 1}), 2);
  EXPECT_EQ(cpus({.tasks = 1}, {.cpus_are_threads = true}), 1);
}

TEST(Allocator, UsesWhatAShrunkenJobHasLeft) {
  auto allocator = allocator_for({1, 1, 1});
  allocator.revise(job_with({1, 1}));
  const wire::PartSpec stale{
      .resources = {.min_nodes = 3, .max_nodes = 3, .tasks = 3}, .tasks_inherited = true, .nodes_inherited = true};
  EXPECT_EQ(outcome(allocator.allocate(step_of(stale))), "n1 n2");
}

TEST(Allocator, GoesOnAfterARestart) {
  auto before = allocator_for({2});
  before.release(granted(before.allocate(step_of({}))).layout);
  const auto running = granted(before.allocate(step_of({})));
  Allocator after({job_with({2})}, {}, {}, before.next_ids());
  after.restore(running.layout);
  EXPECT_EQ(outcome(after.allocate(step_of({}))), "waits for 1");
  after.release(running.layout);
  EXPECT_EQ(granted(after.allocate(step_of({}))).layout.id, 2);
}

TEST(Allocator, HelpersAndShellsTakeNoIdAndNoCpu) {
  auto allocator = allocator_for({2, 2}, 1, {.max_step_count = 1});
  auto spec = step_of({.resources = {.tasks = 4}});
  spec.kind = wire::StepKind::Helper;
  const auto helper = allocator.allocate(spec);
  EXPECT_EQ(outcome(helper), "n1 n2");
  EXPECT_TRUE(records_of(granted(helper), 1).empty());
  spec.kind = wire::StepKind::Interactive;
  EXPECT_EQ(granted(allocator.allocate(spec)).layout.id, kInteractiveStep);
  EXPECT_EQ(outcome(allocator.allocate(spec)), "The job already has an interactive step");
  EXPECT_EQ(granted(allocator.allocate(step_of({}))).layout.id, 0);
  EXPECT_EQ(outcome(allocator.allocate(step_of({.sharing = StepSharing::Overlap}))), "Step limit reached for this job");
}

TEST(Heterogeneous, PartsShareOneIdAndOneRangeOfRanks) {
  auto first = *job_with({2}, 1);
  auto second = *job_with({2, 2}, 2, 2);
  first.het = HetPart{1, 0, {1, 2}};
  second.het = HetPart{1, 1, {1, 2}};
  Allocator allocator({std::make_shared<JobRecord>(first), std::make_shared<JobRecord>(second)}, {}, {});
  allocator.release(granted(allocator.allocate(step_of({}), 1)).layout);
  const auto decision =
      allocator.allocate({.parts = {{.het_offset = 0, .command = {"a"}}, {.het_offset = 1, .command = {"b"}}}});
  EXPECT_EQ(outcome(decision), "n1 n2 n3");
  const auto launch = granted(decision);
  EXPECT_EQ(launch.layout.id, 1);
  EXPECT_EQ(records_of(launch, 1).size(), 2);
  EXPECT_EQ(variable(launch, "SLURM_NTASKS", 1), "3");
  EXPECT_EQ(variable(launch, "SLURM_JOB_ID", 1), "1");
}

TEST(Heterogeneous, PartsOfAnOrdinaryJobGetDifferentNodes) {
  const wire::PartSpec part{.resources = {.min_nodes = 1, .tasks = 2}, .command = {"a"}};
  const auto decision = allocator_for({4, 4}).allocate({.parts = {part, part}});
  EXPECT_EQ(outcome(decision), "n1 n1 n2 n2");
  const auto records = records_of(granted(decision), 1);
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].tasks, 4);
  EXPECT_EQ(records[0].nodes, 2);
}

TEST(Variables, DescribeThisStepAlone) {
  const wire::PartSpec part{
      .resources = {.tasks = 3},
      .variables = {"MINE=1", "SLURM_CPUS_PER_TASK=9", "SLURM_NTASKS=8", "SLURM_JOB_ID_HET_GROUP_0=7"}};
  const auto launch = granted(allocator_for({4, 4}).allocate(step_of(part)));
  EXPECT_EQ(variable(launch, "MINE"), "1");
  EXPECT_EQ(variable(launch, "SLURM_NTASKS"), "3");
  EXPECT_EQ(variable(launch, "SLURM_STEP_TASKS_PER_NODE"), "2,1");
  EXPECT_EQ(variable(launch, "SLURM_CPUS_PER_TASK"), "unset");
  EXPECT_EQ(variable(launch, "SLURM_JOB_ID_HET_GROUP_0"), "unset");
  auto preserving = part;
  preserving.preserve_env = true;
  EXPECT_EQ(variable(granted(allocator_for({4, 4}).allocate(step_of(preserving))), "SLURM_NTASKS"), "8");
}

std::uint32_t between(std::uint32_t low, std::uint32_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

wire::PartSpec any_part() {
  const auto nodes = between(0, 3);
  return {.resources = {.min_nodes = nodes,
                        .max_nodes = nodes + between(0, 1),
                        .tasks = between(0, 9),
                        .cpus_per_task = between(0, 3),
                        .tasks_per_core = between(0, 1),
                        .memory_per_cpu = between(0, 2) * 70,
                        .distribution = *rc::gen::element<std::string>("", "cyclic", "plane=3", "block,Pack")},
          .exact = between(0, 3) != 0};
}

RC_GTEST_PROP(Allocator, NeverGivesOutACpuOrAMegabyteTwice, ()) {
  const auto threads = between(1, 2);
  std::vector<std::uint32_t> cpus(between(1, 4));
  for (auto& count : cpus) count = between(1, 4) * threads;
  auto allocator = allocator_for(cpus, threads);
  std::vector<wire::StepLayout> running;
  for (int round = 0; round < 12; ++round) {
    const auto part = any_part();
    const auto decision = allocator.allocate(step_of(part));
    const auto when_idle = allocator_for(cpus, threads).allocate(step_of(part));
    RC_ASSERT(std::holds_alternative<Error>(decision) == std::holds_alternative<Error>(when_idle));
    RC_ASSERT(!std::holds_alternative<wire::StepWaiting>(when_idle));
    if (const auto* waiting = std::get_if<wire::StepWaiting>(&decision)) {
      RC_ASSERT(!waiting->holders.empty());
      allocator.release(running.front());
      running.erase(running.begin());
    } else if (const auto* grant = std::get_if<Granted>(&decision)) {
      const auto& layout = running.emplace_back(grant->launch.layout);
      RC_ASSERT(split(outcome(decision), " ").size() == layout.tasks);
      RC_ASSERT(part.resources.tasks == 0 || layout.tasks == part.resources.tasks);
      for (const auto& place : layout.places) {
        RC_ASSERT(!place.ranks.empty() && place.cpus >= place.ranks.size() * layout.parts[0].cpus_per_task);
      }
    }
    std::set<std::pair<std::string, std::uint32_t>> taken;
    std::map<std::string, Megabytes> memory;
    for (const auto& layout : running) {
      for (const auto& place : layout.places) {
        place.cpu_ids.for_each([&](std::uint32_t id) { RC_ASSERT(taken.emplace(place.node, id).second); });
        memory[place.node] += place.holds_memory ? place.memory : 0;
        RC_ASSERT(memory[place.node] <= cpus[place.node[1] - '1'] * Megabytes{100});
      }
    }
  }
}

}  // namespace
}  // namespace sluice::steps
