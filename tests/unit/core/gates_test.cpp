// Jobs that wait for nodes to come up, where that meets burst buffers, usage and checks.
#include "core/gates.h"

#include <gtest/gtest.h>

#include "core/accounted.h"
#include "core/buffer_book.h"
#include "core/buffers.h"
#include "core/control.h"
#include "core/healing.h"
#include "core/power_state.h"
#include "model/hooks.h"
#include "model/plugin_settings.h"
#include "model/power.h"

namespace sluice::core {
namespace {

// Nothing here runs PrologSlurmctld, so jobs stay CONFIGURING.
ClusterConfig gated_config() {
  auto config = limited_config(1, 1);
  config.hooks = std::make_shared<HookSettings>(HookSettings{.controller_prolog = {"/stand-in"}});
  config.power = std::make_shared<PowerSettings>(PowerSettings{.resume_program = "/stand-in"});
  config.plugins = std::make_shared<PluginSettings>(PluginSettings{.buffers = BufferSettings{.directive = "BB_LUA"}});
  return config;
}

// Returns the state that the first job's buffer had.
BufferState finish_step(TestCluster& cluster, BufferStep step) {
  cluster.settle();
  const JobPtr job = cluster.records("1").front();
  finish_buffer_step(cluster.state(), {step, buffer_book(cluster.state()).held[job->key].running, job}, {});
  cluster.settle();
  return job->buffer ? (*job->buffer)->state : BufferState::Complete;
}

void take_back(TestCluster& cluster) {
  take_back_jobs(cluster.state(), cluster.state().nodes.front());
  cluster.settle();
}

TEST(Gates, AJobWhoseNodesCannotBeHadStagesItsBufferInAgain) {
  for (const bool after_pre_run : {false, true}) {
    AccountedCluster cluster(gated_config());
    auto spec = batch_job();
    spec.burst_buffer = "#BB_LUA";
    ASSERT_TRUE(cluster.submit(spec));
    ASSERT_EQ(finish_step(cluster, BufferStep::StageIn), BufferState::StagingIn);
    if (after_pre_run) finish_step(cluster, BufferStep::PreRun);
    take_back(cluster);
    ASSERT_EQ(finish_step(cluster, BufferStep::Teardown), BufferState::Teardown);
    ASSERT_EQ(finish_step(cluster, BufferStep::StageIn), BufferState::StagingIn);
    EXPECT_TRUE(is_closed(*cluster.records("1").front(), Gate::BurstBuffer));
  }
}

TEST(Gates, AJobWhoseNodesCannotBeHadPaysNothing) {
  AccountedCluster cluster(gated_config());
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.pass(100);
  ASSERT_GT(cluster.usage(Alice), 99);
  take_back(cluster);
  EXPECT_NEAR(cluster.usage(Alice), 0, 0.01);
}

TEST(Gates, AJobSuspendedInItsPrologRunsItAgainAfterARestart) {
  auto config = small_config(1, 1);
  config.hooks = std::make_shared<HookSettings>(HookSettings{.controller_prolog = {"/stand-in"}});
  TestCluster cluster(config);
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  cluster.run(control_jobs(cluster.state(), kRoot, {JobVerb::Suspend, jobs_named("1")}));
  cluster.settle();
  ASSERT_EQ(cluster.records("1").front()->state, JobState::Suspended);
  cluster.crash();
  EXPECT_EQ(cluster.state().effects.programs.size(), 1);
}

TEST(Gates, ANodeThatWentOffBeforeItsChecksAnsweredIsPoweredUpForAJob) {
  auto config = small_config(1, 1);
  edit_health(config).checks = {{.command = {"probe"}, .when = {.periodic = true}}};
  config.power = std::make_shared<PowerSettings>(PowerSettings{
      .resume_program = "/stand-in", .suspend_program = "/stand-in", .suspend_time = 1, .suspend_timeout = 1});
  TestCluster cluster(config);
  cluster.pass(2);
  cluster.pass(2);
  ASSERT_EQ(cluster.state().nodes.front().record.power.stage, PowerStage::Off);
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  EXPECT_TRUE(is_closed(*cluster.records("1").front(), Gate::Power));
}

}  // namespace
}  // namespace sluice::core
