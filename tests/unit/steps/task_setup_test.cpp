#include "steps/task_setup.h"

#include <algorithm>

#include "steps/bind_options.h"
#include "steps/fixtures.h"
#include "steps/rank_programs.h"

namespace sluice::steps {
namespace {

// Two sockets of two cores of two threads, numbered as Linux does: first threads 0-3, second threads 4-7.
CpuMap two_sockets() { return {2, 2, {0, 4, 1, 5, 2, 6, 3, 7}, {0, 0, 0, 0, 1, 1, 1, 1}}; }

Result<std::vector<TaskSetup>> plan(const wire::StepSpec& spec, const std::string& site = "",
                                    const CpuMap& map = two_sockets()) {
  const auto launch = granted(allocator_for({8}, 2).allocate(spec));
  return plan_tasks(launch, 0, *job_with({8}), {.task_plugin_param = site}, map);
}

std::string digits(const std::vector<std::uint32_t>& ids) {
  std::string text;
  for (const auto id : ids) text += std::to_string(id);
  return text;
}

// Each task's CPUs, as digits.
std::string bound(const Resources& resources, const std::string& cpu_bind = "", const std::string& site = "") {
  const auto tasks = plan(step_of({.resources = resources, .cpu_bind = cpu_bind}), site);
  if (!tasks) return describe(tasks.error());
  std::vector<std::string> words;
  for (const auto& task : *tasks) words.push_back(digits(task.os_cpus));
  return join(words, " ");
}

TEST(Binding, IsAutomaticWhereTasksMatchAUnit) {
  EXPECT_EQ(bound({.tasks = 2}), "0145 2367");
  EXPECT_EQ(bound({.tasks = 4}), "04 26 15 37");
  EXPECT_EQ(bound({.tasks = 8, .distribution = "block:block"}), "0 4 1 5 2 6 3 7");
  EXPECT_EQ(bound({.tasks = 3}), "01234567 01234567 01234567");
  EXPECT_EQ(bound({.tasks = 1, .cpus_per_task = 4}), "0145");
  EXPECT_EQ(bound({.tasks = 4, .threads_per_core = 1}), "0 2 1 3");
}

TEST(Binding, FollowsTheDistribution) {
  EXPECT_EQ(bound({.tasks = 4, .distribution = "block:block"}, "cores"), "04 15 26 37");
  EXPECT_EQ(bound({.tasks = 2, .cpus_per_task = 4, .distribution = "block:fcyclic"}), "0246 1357");
  EXPECT_EQ(bound({.tasks = 2, .cpus_per_task = 4, .distribution = "block:block:fcyclic"}), "0145 2367");
}

TEST(Binding, LetsTasksShareACoreUnlessToldNotTo) {
  EXPECT_EQ(bound({.tasks = 2, .cpus_per_task = 3, .distribution = "block:block"}), "014 256");
  EXPECT_EQ(bound({.tasks = 2, .cpus_per_task = 3, .tasks_per_core = 1}), "0145 2367");
}

TEST(Binding, TakesListsInTheKernelsNumbers) {
  EXPECT_EQ(bound({.tasks = 4}, "map_cpu:7,1*2"), "7 1 1 7");
  EXPECT_EQ(bound({.tasks = 2}, "mask_cpu:0x0f,f0"), "0123 4567");
  EXPECT_EQ(bound({.tasks = 2}, "map_ldom:1,0"), "2367 0145");
  EXPECT_EQ(bound({.tasks = 2}, "none"), "01234567 01234567");
  EXPECT_EQ(bound({.tasks = 1, .cpus_per_task = 2}, "map_cpu:3"),
            "CPU binding outside of job step allocation, allocated CPUs are: 0x11");
}

TEST(Binding, VerboseOnlyAddsAReport) {
  EXPECT_EQ(bound({.tasks = 3}, "verbose", "Cores"), "04 26 15");
  EXPECT_EQ(bound({.tasks = 3}, "", "Autobind=threads"), "0 2 1");
  const auto tasks = plan(step_of({.resources = {.tasks = 2}, .cpu_bind = "v"}), "Cores");
  EXPECT_EQ(tasks->at(1).report, "cpu-bind=MASK - n1, task  1  1: mask 0x44 set\n");
  EXPECT_EQ(std::ranges::count(tasks->at(1).variables, "SLURM_CPU_BIND_LIST=0x11,0x44"), 1);
}

TEST(Binding, LeavesANodeAloneThatDiffersFromItsDefinition) {
  EXPECT_TRUE(plan(step_of({.cpu_bind = "cores"}), "", {})->front().os_cpus.empty());
}

TEST(Binding, OfMemory) {
  const auto domains = [](const std::string& option) {
    const auto tasks = plan(step_of({.resources = {.tasks = 2}, .memory_bind = option}));
    return tasks ? digits(tasks->at(0).memory.nodes) + " " + digits(tasks->at(1).memory.nodes) : "refused";
  };
  EXPECT_EQ(domains(""), " ");
  EXPECT_EQ(domains("local"), "0 1");
  EXPECT_EQ(domains("map_mem:1"), "1 1");
  EXPECT_EQ(domains("mask_mem:3,1"), "01 0");
  EXPECT_EQ(domains("map_mem:2"), "refused");
}

TEST(Binding, RefusesWhatItCannotRead) {
  for (const auto* text : {"foo", "map_cpu:", "map_cpu:1*0", "mask_cpu:0", "cores,1", "map_cpu:70000", "local"}) {
    EXPECT_FALSE(parse_cpu_bind(text)) << text;
  }
}

TEST(Streams, GoWhereTheirPatternsSay) {
  auto spec = step_of({.resources = {.tasks = 2}, .work_dir = "/w"});
  spec.input.only_rank = 1;
  spec.output = {wire::Route::File, "%J-%N-%2t"};
  const auto tasks = *plan(spec);
  EXPECT_EQ(tasks[0].input.route, wire::Route::Nowhere);
  EXPECT_EQ(tasks[1].input.route, wire::Route::Srun);
  EXPECT_EQ(tasks[1].output.path, "/w/1.0-n1-01");
}

std::string programs(std::string_view text, std::uint32_t tasks) {
  const auto parsed = parse_rank_programs(text, "f");
  if (!parsed) return describe(parsed.error());
  const wire::PartSpec part{.command = {"more"}, .programs = *parsed, .program_file = "f"};
  if (const auto checked = check_rank_programs(part, tasks); !checked) return describe(checked.error());
  std::vector<std::string> lines;
  lines.reserve(tasks);
  for (std::uint32_t rank = 0; rank < tasks; ++rank) lines.push_back(join(arguments_of(part, rank), "|"));
  return join(lines, " ");
}

TEST(RankPrograms, ReplaceRankAndOffsetOutsideQuotes) {
  EXPECT_EQ(programs("# c\n\n0,2 a %t:%o\n* b '%t x' 5% \\\n ''", 3), "a|0:0|more b|%t x|5%||more a|2:1|more");
}

TEST(RankPrograms, NeedOneForEachRank) {
  EXPECT_EQ(programs("0 a", 2), "Configuration file f invalid, no record for task id 1");
  EXPECT_EQ(programs("0-1 a\n1 b", 2), "Configuration file f invalid, duplicate record for task id 1");
  EXPECT_EQ(programs("0-4000000000 a", 2), "Configuration file f invalid, the step has no task id 4000000000");
  for (const auto* line : {"0", "x a", "1-0 a", "0 'a"})
    EXPECT_EQ(programs(line, 1), "Line 1 of configuration file f invalid");
}

}  // namespace
}  // namespace sluice::steps
