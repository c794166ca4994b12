#include <sys/resource.h>

#include "config/site.h"

namespace sluice::config {
namespace {

using ClusterKeys = Site;

TEST_F(ClusterKeys, DefaultsAreThoseOfTheModel) {
  const auto config = accept("");
  const ClusterConfig model;
  EXPECT_EQ(config.node.cluster_name, "sluice");
  EXPECT_EQ(config.max_array_size, model.max_array_size);
  EXPECT_EQ(config.max_job_count, model.max_job_count);
  EXPECT_EQ(config.max_job_id, model.max_job_id);
  EXPECT_EQ(config.min_job_age, model.min_job_age);
  EXPECT_EQ(config.job_requeue, model.job_requeue);
  EXPECT_EQ(config.scheduling.consumable, Consumable::Core);
  EXPECT_TRUE(config.scheduling.memory_is_consumable && config.scheduling.backfill);
  EXPECT_FALSE(config.scheduling.basic_priority);
  EXPECT_EQ(config.daemons.controller_port, 0);
  EXPECT_EQ(config.daemons.state_folder, "");
}

TEST_F(ClusterKeys, ShowsSlurmsSpellingsAndForms) {
  const auto config = accept(
      "minjobage=60 selecttypeparameters=cr_cpu_memory defmempercpu=2G overtimelimit=5\n"
      "SlurmctldHost=a(10.0.0.1)\nSlurmctldHost=b\nSlurmdDebug=3\nAccountingStoragePass=secret");
  EXPECT_EQ(shown(config, "MinJobAge"), "60 sec");
  EXPECT_EQ(shown(config, "OverTimeLimit"), "5 min");
  EXPECT_EQ(shown(config, "SelectTypeParameters"), "CR_CPU_MEMORY");
  EXPECT_EQ(shown(config, "DefMemPerCPU"), "2048");
  EXPECT_EQ(shown(config, "DefMemPerNode"), "not shown");
  EXPECT_EQ(shown(config, "MaxMemPerNode"), "UNLIMITED");
  EXPECT_EQ(shown(config, "MaxArraySize"), "10000001");
  EXPECT_EQ(shown(config, "SlurmctldHost[1]"), "b");
  EXPECT_EQ(shown(config, "SlurmdDebug"), "info");
  EXPECT_EQ(shown(config, "Prolog"), "(null)");
  EXPECT_EQ(shown(config, "SLURM_CONF"), path());
  EXPECT_EQ(std::ranges::count(config.shown, "secret", &Setting::value), 0);
  EXPECT_EQ(config.over_time_limit, 300);
  EXPECT_EQ(config.daemons.controllers.at(0).name, "a");
  EXPECT_EQ(config.daemons.controllers.at(0).address, "10.0.0.1");
}

TEST_F(ClusterKeys, OldNamesMeanTheirSuccessors) {
  const auto config = accept(
      "ControlMachine=head ControlAddr=10.0.0.2 SelectType=select/cons_res FastSchedule=2 EnforcePartLimits=YES");
  EXPECT_EQ(config.daemons.controllers.at(0).name, "head");
  EXPECT_EQ(config.daemons.controllers.at(0).address, "10.0.0.2");
  EXPECT_EQ(shown(config, "SelectType"), "select/cons_tres");
  EXPECT_TRUE(config.node.trust_configured_hardware);
  EXPECT_EQ(config.enforce_partition_limits, PartitionLimitCheck::Any);
}

TEST_F(ClusterKeys, ReadsInsideFlagLists) {
  const auto config = accept(
      "SchedulerParameters=bf_interval=1,REQUEUE_DELAY=2,max_array_tasks=9,kill_invalid_depend\n"
      "SelectTypeParameters=CR_CPU,CR_LLN,CR_Pack_Nodes AccountingStoreFlags=job_script\n"
      "LaunchParameters=use_interactive_step");
  EXPECT_EQ(config.requeue_delay, 2);
  EXPECT_EQ(config.max_array_tasks, 9);
  EXPECT_TRUE(config.kill_invalid_dependencies && config.keep_scripts && config.node.use_interactive_step);
  EXPECT_TRUE(config.scheduling.least_loaded && config.node.pack_nodes && config.node.cpus_are_threads);
  EXPECT_FALSE(config.scheduling.memory_is_consumable || config.keep_environments);
}

TEST_F(ClusterKeys, LinearSelectionGivesWholeNodes) {
  EXPECT_EQ(accept("SelectType=select/linear").scheduling.consumable, Consumable::Node);
  EXPECT_FALSE(accept("SelectType=select/linear").scheduling.memory_is_consumable);
  EXPECT_TRUE(accept("SelectTypeParameters=CR_Memory SelectType=linear").scheduling.memory_is_consumable);
}

TEST_F(ClusterKeys, PropagatesResourceLimits) {
  EXPECT_EQ(accept("").node.propagated_limits.size(), 10);
  EXPECT_TRUE(accept("PropagateResourceLimits=NONE").node.propagated_limits.empty());
  EXPECT_EQ(accept("PropagateResourceLimits=core").node.propagated_limits, std::vector<int>{RLIMIT_CORE});
  const auto most = accept("PropagateResourceLimitsExcept=MEMLOCK").node.propagated_limits;
  EXPECT_EQ(most.size(), 9);
  EXPECT_EQ(std::ranges::count(most, RLIMIT_MEMLOCK), 0);
}

TEST_F(ClusterKeys, TheLastValueHoldsAndPerNodeBeatsPerCpu) {
  const auto config = accept("KillWait=1\nKillWait=2\nDefMemPerNode=5\nDefMemPerCPU=6");
  EXPECT_EQ(config.node.kill_wait, 2);
  EXPECT_EQ(config.memory.default_per_node, 5);
  EXPECT_FALSE(config.memory.default_per_cpu);
  EXPECT_TRUE(problems("KillWait=x\nKillWait=2").starts_with("slurm.conf:1: error: KillWait=x"));
}

TEST_F(ClusterKeys, ValuesThatAskForNothingAreSilent) {
  EXPECT_EQ(problems("TaskPlugin=task/none PreemptMode=off PreemptType=preempt/none VSizeFactor=0 UsePAM=0\n"
                     "PriorityWeightFairshare=0 Prolog=\"\" JobCompType=jobcomp/none TopologyPlugin=topology/none\n"
                     "MpiDefault=pmix_v3 SuspendTime=-1 AccountingStorageEnforce=0 SwitchType=switch/none Epilog="),
            "");
}

TEST_F(ClusterKeys, TuningIsANote) {
  EXPECT_EQ(problems("TreeWidth=8"), "slurm.conf:1: note: TreeWidth is not needed: it tunes Slurm's internals");
  EXPECT_EQ(problems("SchedulerParameters=bf_interval=5"),
            "slurm.conf:1: note: SchedulerParameters=bf_interval is not needed: it tunes Slurm's internals");
}

TEST_F(ClusterKeys, DaemonsRefuseUnenforcedPolicyByName) {
  for (const std::string_view line :
       {"JobSubmitPlugins=throttle", "JobCompType=jobcomp/kafka", "LaunchParameters=test_exec", "FrontendName=gate"}) {
    for (const auto& problem : read(line).problems) EXPECT_EQ(problem.severity, Severity::Warning) << line;
    const auto refused = load_for_daemon(path());
    ASSERT_FALSE(refused) << line;
    EXPECT_TRUE(refused.error().detail.starts_with(format("{}:1: {}", path(), split_once(line, '=').before))) << line;
  }
}

TEST_F(ClusterKeys, EnforcementImpliesWhatItRestsOn) {
  const auto safe = read("AccountingStorageEnforce=safe,nojobs").config.accounting;
  EXPECT_TRUE(safe.enforce_limits && safe.enforce_associations);
  EXPECT_FALSE(safe.enforce_qos || safe.record_steps || safe.declared);
  const auto all =
      read("AccountingStorageEnforce=all AccountingStorageType=accounting_storage/slurmdbd").config.accounting;
  EXPECT_TRUE(all.enforce_qos && all.track_wckeys && all.record_steps && all.declared);
}

TEST_F(ClusterKeys, DaemonsRunWithKeysThatSetNoPolicy) {
  EXPECT_EQ(problems("JobCompUser=x"),
            "slurm.conf:1: warning: JobCompUser has no effect: this release has no completion logs in a database or on "
            "a server");
  EXPECT_TRUE(load_for_daemon(path()));
  EXPECT_TRUE(problems("MailProg=/no/such/mail").contains("warning: MailProg: this host has no program /no/such/mail"));
  EXPECT_TRUE(load_for_daemon(path()));
}

TEST_F(ClusterKeys, WrongValuesNameTheCauseAndTheLikelySpelling) {
  EXPECT_EQ(problems("ReturnToService=3"), "slurm.conf:1: error: ReturnToService=3: expected a number from 0 to 2");
  EXPECT_EQ(problems("KillWait=-1"), "slurm.conf:1: error: KillWait=-1: expected a whole number");
  EXPECT_TRUE(problems("SchedulerType=sched/backfil").ends_with("did you mean sched/backfill?"));
  EXPECT_TRUE(problems("SelectTypeParameters=CR_Core_Memroy").ends_with("did you mean CR_CORE_MEMORY?"));
  EXPECT_TRUE(
      problems("SelectTypeParameters=CR_Core,CR_CPU").contains("error: SelectTypeParameters names more than one"));
  EXPECT_TRUE(problems("SchedulerParameters=requeue_delay").ends_with("requeue_delay takes a number"));
  EXPECT_EQ(
      problems("SchedulerParameters=bf_contineu"),
      "slurm.conf:1: warning: SchedulerParameters=bf_contineu is unknown and has no effect; did you mean bf_continue?");
  EXPECT_EQ(problems("FirstJobId=9 MaxJobId=8"), "slurm.conf:1: error: FirstJobId is above MaxJobId, which is 8");
}

TEST_F(ClusterKeys, SiblingsAreChecked) {
  write("gres.conf", "Name=gpu File=/dev/gpu[0-\nNodeName=n9 Name=gpu Count=two\nType=a100\n");
  write("topology.conf", "SwitchName=leaf1 Nodes=n[1-4]\nSwitchName=top Switches=leaf[1-2]\nSwitchName=top Nodes=n1\n");
  write("cgroup.conf", "ConstrainCors=yes\n");
  const std::string found = problems("");
  for (const char* line :
       {"gres.conf:1: error: File: invalid host list", "gres.conf:2: warning: no NodeName line defines n9",
        "gres.conf:2: error: Count=two", "gres.conf:3: error: the line needs Name or AutoDetect",
        "topology.conf:2: error: no SwitchName line defines leaf2", "topology.conf:3: error: top is already defined",
        "cgroup.conf:1: error: unknown key 'ConstrainCors' for cgroup.conf; did you mean ConstrainCores?"}) {
    EXPECT_TRUE(found.contains(line)) << line << " is not in\n" << found;
  }
}

TEST_F(ClusterKeys, ASiblingStopsDaemonsOnlyIfItSetsAPolicy) {
  write("plugstack.conf", "# none yet\n");
  write("cgroup.conf", "ConstrainRAMSpace=no\n");
  EXPECT_EQ(problems(""), "");
  write("slurmdbd.conf", "# ours\nDisableCoordDBD=yes\n");
  EXPECT_TRUE(problems("").starts_with("slurmdbd.conf:2: warning: DisableCoordDBD=yes would not be enforced"));
  EXPECT_FALSE(load_for_daemon(path()));
}

}  // namespace
}  // namespace sluice::config
