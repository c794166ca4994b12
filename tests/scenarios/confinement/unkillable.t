A process that SIGKILL does not end drains its node, and the job leaves all of its nodes. A frozen process of version 1
is such a one.

  $ . "$SCENARIO_DIR/common.sh"; needs "the freezer of cgroup version 1" '[[ -w $(own_group freezer)/tasks ]]'
  $ ice=$(mktemp -d "$(own_group freezer)/sluice-test-XXXXXX")
  $ thaw() { echo THAWED >"$ice/freezer.state"; eventually "! grep -q . $ice/tasks" 10; }; trap 'thaw; rmdir "$ice"' EXIT
  $ freeze() { eventually "[[ -s $1 ]]"; cat "$1" >"$ice/cgroup.procs"; echo FROZEN >"$ice/freezer.state"; eventually "grep -x FROZEN $ice/freezer.state"; }
  $ printf '#!/bin/sh\necho $SLURMD_NODENAME $SLURM_JOB_ID $SLURM_STEP_ID >>%s/told\n' "$CLUSTER_DIR" | install /dev/stdin "$CLUSTER_DIR/tell"
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > KillWait=1
  > UnkillableStepTimeout=1
  > UnkillableStepProgram=$CLUSTER_DIR/tell
  > EOF
  $ sbatch -Q -N2 --wrap 'srun sh -c "echo \$\$ >\$SLURMD_NODENAME.pid; exec sleep 600"'
  $ freeze n2.pid; scancel 1; wait_empty; sinfo -hN -o '%N %T %E'; sacct -nPX -o State
  n1 idle none
  n2 drained Kill task failed (JobId=1 StepId=0)
  CANCELLED by 0
  $ eventually '[[ -s ../told ]]'; cat ../told; thaw; scontrol update NodeName=n2 State=RESUME
  n2 1 0

A script that ends by itself keeps its result.

  $ sbatch -Q -w n1 -o out --wrap 'sleep 600 & echo $! >left.pid; until [ -e go ]; do sleep 0.1; done'
  $ freeze left.pid; touch go; wait_empty; sinfo -hN -o '%N %T %E'; sacct -nPX -j 2 -o State; mask <out
  n1 drained Kill task failed (JobId=2 StepId=batch)
  n2 idle none
  COMPLETED
  slurmstepd: error: *** JOB 2 STEPD TERMINATED ON n1 AT TIME DUE TO JOB NOT ENDING WITH SIGNALS ***
  $ thaw; scontrol update NodeName=n1 State=RESUME; srun -Q -N2 true

A site can name a cure for it. The stand-in for a reboot leaves the process be, so it is thawed meanwhile.

  $ . "$SCENARIO_DIR/../health/stand-ins.sh"; echo Cause=unkillable Cure=reboot Wait=0 >../health.conf
  $ echo "RebootProgram=$CLUSTER_DIR/restart" >>"$SLURM_CONF"; scontrol reconfigure; touch stuck.n1
  $ sbatch -Q -w n1 -o /dev/null --wrap 'echo $$ >third.pid; exec sleep 600'; freeze third.pid; scancel 4
  $ eventually 'grep n1 restarts'; thaw; rm stuck.n1; ../restart n1; wait_node n1 idle; story n1 | tail -7
  held by unkillable: Kill task failed (JobId=4 StepId=batch)
  trying the cure reboot for unkillable
  reboot requested by a cure
  reboot issued
  reboot complete
  the hold of unkillable was lifted
  the cure reboot worked
