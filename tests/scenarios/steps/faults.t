Killing srun, a task or a supervisor leaves no process and no held CPU, and the step's state says what happened.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > KillWait=1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ printf '#!/bin/sh\nsetsid sleep 300 &\necho $! >child.$SLURM_STEP_ID.$SLURM_PROCID\necho $$ >task.$SLURM_STEP_ID.$SLURM_PROCID\nexec sleep 300\n' >task; chmod +x task
  $ salloc -Q -N2 -n2 --no-shell
  $ start() { srun -Q --jobid=1 -N2 "${@:2}" ./task 2>err & eventually "test -s task.$1.0 -a -s task.$1.1"; }
  $ clear_of() {
  >   for pid in $(cat task.$1.* child.$1.*); do eventually "! grep '^State:.[RS]' /proc/$pid/status"; done
  >   eventually "sacct -nP -j 1.$1 -o JobID,State | grep '^1.$1|' | grep -v RUNNING"
  >   sacct -nP -j 1.$1 -o JobID,State | grep "^1.$1|" | cut -d' ' -f1
  >   srun -Q --jobid=1 -N2 --immediate=30 true
  > }

  $ start 0; kill -KILL $!; wait $! 2>/dev/null; clear_of 0
  1.0|CANCELLED

  $ start 2 -K; kill -SEGV $(cat task.2.1); wait $! || echo failed; grep -o 'n2: task 1: Segmentation fault' err; clear_of 2
  failed
  n2: task 1: Segmentation fault
  1.2|CANCELLED

  $ start 4; kill -KILL $(ps -o ppid= -p $(cat task.4.1)); wait $! || echo failed; grep -o '^srun: error: n2:' err; clear_of 4
  failed
  srun: error: n2:
  1.4|FAILED

A step whose srun gives up, or dies, while it waits never starts and holds nothing.

  $ srun --jobid=1 -N2 sh -c 'touch up; ./gate go' & holder=$!; eventually 'test -e up'
  $ srun --jobid=1 -N2 touch ran 2>one & first=$!; srun --jobid=1 -N2 touch ran 2>two & second=$!
  $ eventually 'grep held one && grep held two'; kill -TERM $first; kill -KILL $second; wait $first $second 2>/dev/null; tail -n 1 one
  srun: Cancelled pending job step with signal 15
  $ SLURM_EXIT_IMMEDIATE=9 srun --jobid=1 -I touch ran
  srun: error: Unable to create step for job 1: Requested nodes are busy
  [9]
  $ touch go; wait $holder; srun -Q --jobid=1 -N2 printenv SLURM_STEP_ID; test -e ran
  7
  7
  [1]

A reader that goes away ends the step, as in any pipeline, and a full disk is an error.

  $ srun --jobid=1 -n1 yes 2>/dev/null | head -n 1; echo ${PIPESTATUS[0]}
  y
  141
  $ srun --jobid=1 -n1 echo lost >/dev/full
  srun: error: Could not write the step's output: No space left on device
  [1]

An srun that is killed takes its own job with it.

  $ scancel 1; rm task.0.*; srun -Q -N2 ./task & eventually 'test -s task.0.0 -a -s task.0.1'; kill -KILL $!; wait $! 2>/dev/null; wait_state 2 CANCELLED; wait_empty
