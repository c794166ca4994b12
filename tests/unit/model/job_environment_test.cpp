#include "model/job_environment.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace sluice {
namespace {

JobPtr job_with_every_variable() {
  JobSpec spec{.resources = {.tasks = 4,
                             .cpus_per_task = 2,
                             .tasks_per_node = 2,
                             .tasks_per_socket = 1,
                             .tasks_per_core = 1,
                             .threads_per_core = 1,
                             .distribution = "plane=2",
                             .overcommit = true,
                             .tasks_per_gpu = 1,
                             .cpus_per_gpu = 1,
                             .memory_per_gpu = 1,
                             .licenses = "l",
                             .reservation = "r"},
               .account = "a",
               .qos = "q",
               .dependency = "singleton",
               .submit_dir = "/",
               .submit_host = "h",
               .profile = "p",
               .network = "n"};
  return std::make_shared<JobRecord>(JobRecord{.attempt = 1,
                                               .spec = std::make_shared<JobSpec>(spec),
                                               .array = ArrayPart{.tasks = IndexSet::of(3)},
                                               .memory_per_cpu = 1});
}

TEST(JobEnvironment, NothingThatDescribesAJobReachesTheNext) {
  const std::vector components{job_with_every_variable(), job_with_every_variable()};
  Variables variables = job_variables(*components.front(), "test");
  set_variables(variables, component_variables(components, "test"));
  std::erase_if(variables, [](const std::string& variable) { return !variable.starts_with("SLURM_"); });
  ASSERT_EQ(std::ranges::count(variables, "SLURM_DIST_PLANESIZE_HET_GROUP_1=2"), 1);
  const Variables settings{"SLURM_CONF=/c", "SLURM_TIME_FORMAT=relative", "SLURM_JWT=t", "JOB_ID=1"};
  set_variables(variables, settings);
  drop_job_variables(variables);
  EXPECT_EQ(variables, settings);
}

TEST(JobEnvironment, ANewValueReplacesEveryOldOne) {
  Variables variables{"A=1", "AB=2", "A=3", "C"};
  set_variables(variables, {"A=x=y", "C=4"});
  EXPECT_EQ(variables, (Variables{"AB=2", "A=x=y", "C=4"}));
}

TEST(JobEnvironment, OnlyNeighboursAreFolded) {
  EXPECT_EQ(fold_counts(std::vector<std::uint32_t>{4, 4, 3, 4}), "4(x2),3,4");
  EXPECT_EQ(fold_counts({}), "");
}

}  // namespace
}  // namespace sluice
