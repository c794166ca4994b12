#include "confine/limits.h"

#include <gtest/gtest.h>

#include <array>

#include "confine/container_task.h"

namespace sluice::confine {
namespace {

std::array<std::uint64_t, 3> megabytes(const CgroupSettings& settings, Megabytes allocated) {
  const auto [soft, hard, with_swap] = memory_limits(settings, allocated, 10'000);
  return {soft >> 20, hard >> 20, with_swap >> 20};
}

TEST(MemoryLimits, FollowThePercentagesWithinTheirBounds) {
  using Sizes = std::array<std::uint64_t, 3>;
  EXPECT_EQ(megabytes({.memory = true}, 1000), (Sizes{1000, 1000, 1000}));
  EXPECT_EQ(megabytes({.memory = true}, 1), (Sizes{30, 30, 30}));
  EXPECT_EQ(megabytes({.memory = true, .allowed_memory_percent = 101.5}, 1000), (Sizes{1000, 1015, 1015}));
  EXPECT_EQ(megabytes({.memory = true, .allowed_memory_percent = 50, .allowed_swap_percent = 10}, 1000),
            (Sizes{500, 500, 600}));
  EXPECT_EQ(megabytes({.memory = true, .max_memory_percent = 40, .max_swap_percent = 50}, 0),
            (Sizes{4000, 4000, 5000}));
  EXPECT_EQ(megabytes({.memory = true, .max_swap_percent = 0}, 1000), (Sizes{1000, 1000, 1000}));
  EXPECT_EQ(megabytes({.swap = true, .allowed_memory_percent = 50, .allowed_swap_percent = 20}, 1000),
            (Sizes{1000, 1200, 1200}));
}

TEST(GroupPlans, AStepGetsOnlyWhatNarrowsItsJob) {
  const NodeConfinement node{.cgroups = {.cores = true, .memory = true, .devices = true},
                             .device_files = {"/dev/null", "/dev/zero", "/etc/passwd"},
                             .memory = 1000,
                             .roots = {CgroupVersion::One, "memory", "cpuset", "devices"}};
  const std::array<std::uint32_t, 2> os_cpus{4, 2};
  const Holding job{IndexSet::range(0, 1), 100, {{.files = {"/dev/null"}}}};
  EXPECT_EQ(plan_groups(node, os_cpus, job),
            (std::vector<GroupPlan>{{"memory", {{"memory.limit_in_bytes", "104857600"}}},
                                    {"cpuset", {{"cpuset.cpus", "4,2"}}},
                                    {"devices", {{"devices.deny", "c 1:5 rwm"}}}}));
  EXPECT_EQ(plan_groups(node, os_cpus, job, &job), std::vector<GroupPlan>{{"memory"}});
  EXPECT_EQ(plan_groups(node, os_cpus, {IndexSet::of(1), 100, job.gres}, &job),
            (std::vector<GroupPlan>{{"memory"}, {"cpuset", {{"cpuset.cpus", "2"}}}}));
}

TEST(OciPatterns, UsersTextStaysOneWord) {
  const ContainerTask task{.node = "n1", .job = 7, .step = 2, .rank = 3, .uid = 9, .user = "al", .work_dir = "/a b"};
  const PatternValues values{.bundle = "/x;id", .command = {"echo", "it's $HOME"}};
  EXPECT_EQ(expand_command("run %n.%u.%j.%s.%t %U %b %Z 100%% %q -- %@ %", task, values),
            R"(run n1.al.7.2.3 9 '/x;id' '/a b' 100% %q -- 'echo' 'it'\''s $HOME' %)");
  EXPECT_EQ(expand_path("%Z/%j", task, values), "/a b/7");
}

}  // namespace
}  // namespace sluice::confine
