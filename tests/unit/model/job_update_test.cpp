#include "model/job_update.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "model/limits.h"

namespace sluice {
namespace {

constexpr Instant kNow = 1'800'000'000;

Result<Setting> normalise(std::string_view change) {
  const auto [key, value] = split_once(change, '=');
  return normalise_job_update(key, value.value_or(""), kNow);
}

std::string normal(std::string_view change) {
  const auto setting = normalise(change);
  return setting ? format("{}={}", setting->key, setting->value) : describe(setting.error());
}

JobSpec updated(JobSpec spec, std::string_view change) {
  spec.work_dir = "/";
  EXPECT_TRUE(apply_job_update(spec, normalise(change).value())) << change;
  return spec;
}

TEST(JobUpdate, NormalisesKeysAndValues) {
  EXPECT_EQ(normal("timelimit=1:00:01"), "TimeLimit=3660");
  EXPECT_EQ(normal("TimeLimit+=5"), "TimeLimit=+300");
  EXPECT_EQ(normal("TimeL=-1"), "TimeLimit=-60");
  EXPECT_EQ(normal("TimeLimit=0"), format("TimeLimit={}", kForever));
  EXPECT_EQ(normal("EndTime=now+2"), "EndTime=1800000002");
  EXPECT_EQ(normal("EligibleTime=now+1minute"), "StartTime=uts1800000060");
  EXPECT_EQ(normal("name=x"), "JobName=x");
  EXPECT_EQ(normal("Part=a,b"), "Partition=a,b");
  EXPECT_EQ(normal("ReqNodes=2"), "NumNodes=2");
  EXPECT_EQ(normal("ResetAccrueTime"), "ResetAccrueTime=");
  EXPECT_TRUE(normal("WorkDir=sub").starts_with("WorkDir=/"));
}

TEST(JobUpdate, RefusesUnknownKeysAndBadValues) {
  for (const auto* change : {"colour=red", "Time=5", "=1", "Nice+=1"}) {
    EXPECT_EQ(normal(change), code_text(ErrorCode::NotSupported)) << change;
  }
  EXPECT_EQ(normal("Contiguous=x"), "Invalid Contiguous value: x");
  EXPECT_EQ(normal("TimeLimit=+UNLIMITED"), "Invalid TimeLimit value: +UNLIMITED");
  EXPECT_EQ(normal("Priority=-1"), "Invalid Priority value: -1");
}

TEST(JobUpdate, KnowsWhoMayChangeWhatAndWhen) {
  EXPECT_TRUE(job_update_rule("Partition").pending_only);
  EXPECT_FALSE(job_update_rule("Comment").pending_only);
  EXPECT_TRUE(job_update_rule("AdminComment").admin_only);
}

// Otherwise an abbreviation would slip past the rule of its key.
TEST(JobUpdate, AppliesOnlyNormalKeys) {
  JobSpec spec{.work_dir = "/"};
  EXPECT_FALSE(apply_job_update(spec, {"admincomm", "x"}));
  EXPECT_FALSE(apply_job_update(spec, {"Comment", std::string(kMaxTextBytes + 1, 'x')}));
  EXPECT_EQ(spec.admin_comment + spec.comment, "");
}

TEST(JobUpdate, ReplacesWhatWasThere) {
  EXPECT_EQ(updated({.output = "a"}, "StdOut=").output, "");
  EXPECT_EQ(updated({.mail_types = "BEGIN"}, "MailType=end").mail_types, "END");
  EXPECT_EQ(updated({}, "StartTime=now").begin, kNow);
  EXPECT_EQ(updated({}, "Requeue=0").requeue, false);
  EXPECT_EQ(updated({.resources = {.memory_per_cpu = 5}}, "MinMemoryNode=500").resources,
            Resources{.memory_per_node = 500});
  EXPECT_EQ(updated({.resources = {.cpus_per_task = 2}}, "NumCPUs=5").resources.tasks, 3);
}

TEST(JobUpdate, KeepsATaskForEachNode) {
  const JobSpec two{.resources = {2, 2, {}, 2}};
  EXPECT_EQ(updated(two, "NumNodes=3").resources, (Resources{3, 3, {}, 3}));
  EXPECT_EQ(updated(two, "NumTasks=1").resources, (Resources{1, 1, {}, 1}));
  EXPECT_EQ(updated({.resources = {.tasks = 1}}, "ReqNodeList=n[1-2]").resources.max_nodes, 1);
}

TEST(JobSpec, IsRefusedIfNoCommandCouldHaveMadeIt) {
  ASSERT_TRUE(validate_job_spec({.work_dir = "/"}));
  JobSpec specs[] = {
      {.resources = {.min_nodes = 3, .max_nodes = 2}},
      {.resources = {1, 4, {1, 9, 4}}},
      {.resources = {.tasks = 1 << 30, .cpus_per_task = 4}},
      {.resources = {.memory_per_node = 1, .memory_per_cpu = 1}},
      {.resources = {.distribution = "x"}},
      {.name = std::string("a\0b", 3)},
      {.time_limit = -1},
      {.time_limit = 60, .time_min = 120},
      {.warning = {.signal = 999}},
      {.arguments = {std::string(kMaxArgumentBytes, 'x'), "y"}},
  };
  for (auto& spec : specs) {
    spec.work_dir = "/";
    EXPECT_FALSE(validate_job_spec(spec)) << &spec - specs;
  }
  EXPECT_FALSE(validate_job_spec({.work_dir = "relative"}));
}

}  // namespace
}  // namespace sluice
