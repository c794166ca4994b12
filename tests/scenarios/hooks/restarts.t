A script that has begun runs once, and its result counts, whichever daemon restarts meanwhile.

  $ install -m 755 /dev/stdin $CLUSTER_DIR/hook <<'EOF'
  > #!/bin/bash
  > cd ${0%/*}/area; name=${0##*/}
  > echo "$name${SLURMD_NODENAME:+ $SLURMD_NODENAME}" >>log.$SLURM_JOB_ID
  > while [[ -e stall.$name || -e stall.$name.$SLURMD_NODENAME ]]; do /bin/sleep 0.1; done
  > ! /bin/rm fail.$name 2>/dev/null
  > EOF
  $ for name in prolog epilog prolog-ctl epilog-ctl; do cp $CLUSTER_DIR/hook $CLUSTER_DIR/$name; done
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > Prolog=prolog
  > Epilog=epilog
  > PrologSlurmctld=prolog-ctl
  > EpilogSlurmctld=epilog-ctl
  > SchedulerParameters=requeue_delay=0,nohold_on_prolog_fail
  > EOF
  $ touch stall.{prolog,epilog}{,-ctl}; install -m 666 /dev/null log.1
  $ as alice sbatch -Q --wrap 'echo job >>log.1'
  $ eventually 'grep prolog-ctl log.1'; squeue -h -o %T
  CONFIGURING
  $ cluster kill controller; cluster start controller; rm stall.prolog-ctl
  $ eventually 'grep "prolog n1" log.1'; cluster kill n1; rm stall.prolog; cluster start n1
  $ wait_state 1 COMPLETING; touch fail.epilog; cluster kill n1; cluster start n1; rm stall.epilog
  $ eventually 'grep epilog-ctl log.1'; cluster kill controller; cluster start controller; rm stall.epilog-ctl
  $ squeue -h -t all -o %T; sinfo -h -t drain -o %E
  COMPLETED
  Epilog error

With nohold_on_prolog_fail the job waits only for a node.

  $ scontrol update NodeName=n1 State=RESUME; touch fail.prolog; as alice sbatch -Q --wrap true
  $ eventually 'scontrol show job 2 | grep Restarts=1'; scontrol update NodeName=n1 State=RESUME; wait_state 2 COMPLETED
  $ cat log.1
  prolog-ctl
  prolog n1
  job
  epilog n1
  epilog-ctl

A job that is cancelled before its launch never reaches its node. One that is cancelled in its Prolog gets its Epilog.

  $ touch stall.prolog-ctl; as alice sbatch -Q --wrap 'touch ran'; eventually 'test -s log.3'
  $ scancel 3; wait_state 3 CANCELLED; rm stall.prolog-ctl; eventually 'grep epilog-ctl log.3'; xargs <log.3
  prolog-ctl epilog-ctl
  $ touch stall.prolog; as alice sbatch -Q --wrap 'touch ran'; eventually 'grep n1 log.4'
  $ scancel 4; squeue -h -o %T; rm stall.prolog; eventually 'grep epilog-ctl log.4'; xargs <log.4; test -e ran
  COMPLETING
  prolog-ctl prolog n1 epilog n1 epilog-ctl
  [1]

No job begins beside an Epilog.

  $ touch stall.epilog; as alice sbatch -Q --wrap true; wait_state 5 COMPLETING
  $ as alice sbatch -Q --wrap true; wait_state 6 RUNNING; sleep 0.3; cat log.6
  prolog-ctl
  $ rm stall.epilog; wait_state 6 COMPLETED

A step that waits for the Prolog outlasts its node's daemon too.

  $ touch stall.prolog; as alice srun -Q echo step >out &
  $ eventually 'grep n1 log.7'; cluster kill n1; cluster start n1; rm stall.prolog; wait; cat out; grep -c 'prolog n1' log.7
  step
  1
