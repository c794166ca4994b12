#include "model/job_options.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/job_update.h"

namespace sluice {
namespace {

// Options as "nodes=2 hold". A leading "$" marks one from the environment.
Verdict give(JobRequest& request, std::string_view options) {
  for (auto word : split(options, " ")) {
    const auto origin = word[0] == '$' ? Origin::Environment : Origin::CommandLine;
    const auto [name, text] = split_once(word.substr(word[0] == '$' ? 1 : 0), '=');
    const auto row = std::ranges::find(job_options(), name, [](const auto& each) { return each.syntax.flag(); });
    if (row == job_options().end()) return refuse("no such option");
    SLUICE_TRY(apply_job_option(request, *row, {row->syntax.flag(), std::string(text.value_or("")), !!text, origin}));
  }
  return {};
}

JobSpec spec_of(std::string_view options) {
  JobRequest request;
  EXPECT_TRUE(give(request, options) && reconcile_job_options(request)) << options;
  return request.spec;
}

Resources resources_of(std::string_view options) { return spec_of(options).resources; }

std::optional<Refusal> refusal_of(std::string_view options) {
  JobRequest request;
  if (auto given = give(request, options); !given) return given.error();
  if (auto reconciled = reconcile_job_options(request); !reconciled) return reconciled.error();
  return std::nullopt;
}

TEST(JobOptions, NoTwoRowsShareAName) {
  std::set<std::string> seen;
  for (const auto& [syntax, set, update, reach, rest, lua] : job_options()) {
    auto names = split_copy(format("{} {}", syntax.name, syntax.variables), " ");
    for (const auto key : split(update.name, " ")) names.push_back(format("{}=", to_lower(key)));
    if (syntax.letter != 0) names.push_back(format("-{}", syntax.letter));
    for (const auto& name : names) EXPECT_TRUE(seen.insert(name).second) << name;
  }
}

TEST(JobOptions, RowsWithoutHelpAreRefusedByName) {
  for (const auto& option : job_options()) {
    if (!option.syntax.help.empty()) continue;
    const auto refusal = refusal_of(format("{}=1", option.syntax.flag())).value_or(Refusal{});
    EXPECT_EQ(refusal.message, format("--{} is not supported by Sluice", option.syntax.flag()));
  }
}

TEST(JobOptions, ARepeatedOptionIsKeptOnce) {
  JobRequest request;
  ASSERT_TRUE(give(request, "$job-name=a hold job-name=b"));
  EXPECT_EQ(request.given.size(), 2);
  EXPECT_EQ(request.origin("job-name"), Origin::CommandLine);
}

TEST(JobOptions, NodeCounts) {
  EXPECT_EQ(resources_of("nodes=2k"), (Resources{.min_nodes = 2048, .max_nodes = 2048}));
  EXPECT_EQ(resources_of("nodes=2-4"), (Resources{.min_nodes = 2, .max_nodes = 4}));
  EXPECT_EQ(resources_of("nodes=1-9:4"), (Resources{1, 9, {1, 5, 9}}));
  EXPECT_EQ(resources_of("nodes=2,4 nodes=3"), (Resources{3, 3}));
}

TEST(JobOptions, NodesNeverOutnumberTasks) {
  EXPECT_EQ(resources_of("nodes=3 ntasks=2"), (Resources{2, 2, {}, 2}));
  EXPECT_EQ(resources_of("nodes=1-3 ntasks=2"), (Resources{1, 2, {}, 2}));
  EXPECT_EQ(resources_of("nodes=1,2,8 ntasks=5"), (Resources{1, 2, {1, 2}, 5}));
  EXPECT_EQ(resources_of("nodelist=n[1-3] ntasks=1").max_nodes, 1);
}

TEST(JobOptions, OnlyAnArbitraryListKeepsItsDuplicates) {
  EXPECT_EQ(resources_of("nodelist=n2,n1,n2").required_nodes, "n[1-2]");
  const auto arbitrary = resources_of("nodelist=n2,n1,n2 distribution=arbitrary");
  EXPECT_EQ(arbitrary.required_nodes, "n2,n1,n2");
  EXPECT_EQ(arbitrary.tasks, 3);
}

TEST(JobOptions, AShapeImpliesTasksUnlessTheyAreCounted) {
  EXPECT_EQ(resources_of("nodes=2 extra-node-info=2:3-4:*").tasks, 12);
  EXPECT_EQ(resources_of("nodes=2 sockets-per-node=2 ntasks-per-node=3").tasks, 0);
  EXPECT_EQ(resources_of("sockets-per-node=2 ntasks=1").tasks, 1);
  EXPECT_EQ(resources_of("nodes=1 sockets-per-node=2").tasks, 2);
  EXPECT_EQ(resources_of("sockets-per-node=2 threads-per-core=2").tasks, 0);
}

TEST(JobOptions, AHintGivesWayExceptToTheEnvironment) {
  EXPECT_EQ(resources_of("hint=nomultithread").threads_per_core, 1);
  EXPECT_EQ(resources_of("hint=nomultithread threads-per-core=2").threads_per_core, 2);
  EXPECT_EQ(resources_of("hint=nomultithread sockets-per-node=1").threads_per_core, 0);
  EXPECT_EQ(resources_of("hint=memory_bound cores-per-socket=2").cores_per_socket, 2);
  EXPECT_EQ(resources_of("$threads-per-core=2 hint=nomultithread").threads_per_core, 1);
  EXPECT_EQ(resources_of("$hint=nomultithread ntasks-per-core=2").threads_per_core, 0);
}

TEST(JobOptions, TypedMemoryBeatsTheEnvironments) {
  EXPECT_EQ(resources_of("$mem-per-cpu=10 mem=1G"), Resources{.memory_per_node = 1024});
  EXPECT_TRUE(refusal_of("mem-per-cpu=10 mem=1G").value_or(Refusal{}).fatal);
  EXPECT_TRUE(refusal_of("$mem-per-gpu=10 $mem=1G").value_or(Refusal{}).fatal);
}

TEST(JobOptions, GenericResourcesAreWrittenAsScontrolShowsThem) {
  EXPECT_EQ(resources_of("gpus=a100:2").tres_per_job, "gres/gpu:a100:2");
  EXPECT_EQ(resources_of("gres=nic:9 gres=nic:1 gpus-per-node=2").tres_per_node, "gres/gpu:2,gres/nic:1");
  EXPECT_EQ(resources_of("$gres=gpu:1 gres=none").tres_per_node, "");
  EXPECT_EQ(resources_of("gpus-per-task=a100:1").tres_per_task, "gres/gpu:a100=1");
  EXPECT_EQ(resources_of("tres-per-task=cpu=3,gres/shard=2"),
            (Resources{.cpus_per_task = 3, .tres_per_task = "gres/shard=2"}));
}

TEST(JobOptions, SignalsMailAndPriority) {
  const auto warning = spec_of("signal=RB:sigusr2@30").warning;
  EXPECT_EQ(std::tuple(warning.signal, warning.before, warning.batch_only, warning.reservation),
            std::tuple(SIGUSR2, 30, true, true));
  EXPECT_EQ(spec_of("signal=10").warning.before, 60);
  EXPECT_EQ(spec_of("mail-type=fail mail-type=BEGIN,end").mail_types, "BEGIN,END,FAIL");
  EXPECT_EQ(spec_of("mail-type=ALL mail-type=NONE").mail_types, "");
  EXPECT_EQ(spec_of("nice").nice, 100);
  EXPECT_EQ(spec_of("$no-requeue=1 requeue").requeue, true);
  EXPECT_FALSE(spec_of("$no-kill=1 no-kill=off").no_kill);
}

TEST(JobOptions, BadValuesGetSlurmsStatus) {
  for (const auto* options : {"nodes=x", "nodes=2-1", "nodes=0,1", "time=1h", "mem=1.5G", "signal=X:USR1",
                              "signal=USR1@65536", "mail-type=x", "open-mode=x", "exclusive=x", "nice=2147483646",
                              "priority=-1", "distribution=plane", "mem-bind=map_mem:z", "begin=someday"}) {
    EXPECT_EQ(refusal_of(options).value_or(Refusal{.status = 0}).status, 255) << options;
  }
  for (const auto* options : {"ntasks=0", "ntasks=99999999999", "cpus-per-task=70000", "extra-node-info=x", "hint=x",
                              "quiet verbose", "distribution=arbitrary", "cpus-per-task=1 cpus-per-gpu=1",
                              "ntasks-per-gpu=1 gpus-per-task=1", "begin=2037-01-02 deadline=2037-01-01"}) {
    EXPECT_EQ(refusal_of(options).value_or(Refusal{.status = 0}).status, 1) << options;
  }
}

TEST(JobOptions, LaterComponentsInheritAllButTheirSize) {
  JobRequest first;
  JobRequest second;
  ASSERT_TRUE(give(first, "job-name=a time=5 mem=100 ntasks=4 partition=p"));
  ASSERT_TRUE(give(second, "$job-name=b time=9 mem-per-cpu=7"));
  ASSERT_TRUE(inherit_job_options(second, first));
  EXPECT_EQ(std::tuple(second.spec.name, second.spec.time_limit, second.spec.partitions), std::tuple("a", 540, ""));
  EXPECT_EQ(second.spec.resources, Resources{.memory_per_cpu = 7});
}

RC_GTEST_PROP(JobOptions, WhateverIsAcceptedIsWellFormed, ()) {
  const auto pieces = rc::gen::element<std::string>("0", "1", "2", "7", "-", ",", ":", "*", "k", "@", "=", "block");
  JobRequest request{.spec = {.work_dir = "/"}};
  for (int count = 0; count < 40; ++count) {
    const auto& option = job_options()[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, job_options().size()))];
    const auto text = join(*rc::gen::resize(3, rc::gen::container<std::vector<std::string>>(pieces)), "");
    auto trial = request;
    if (option.syntax.flag() != "chdir" && apply_job_option(trial, option, {option.syntax.flag(), text}))
      request = trial;
  }
  if (!reconcile_job_options(request)) return;
  request.spec.time_min = 0;
  const auto valid = validate_job_spec(request.spec);
  if (!valid) RC_ASSERT(describe(valid.error()) == std::string(code_text(ErrorCode::TooManyCpus)));
}

}  // namespace
}  // namespace sluice
