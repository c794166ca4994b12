cgroup version 2 and the systemd units, in one boot of an emulated guest that runs the script `main` beside this file.
The node has no cgroup.conf, so it confines by default.

  $ root=$SCENARIO_DIR/../../..; mkdir "$CLUSTER_DIR/guest"; cd "$CLUSTER_DIR/guest"
  $ cp -a "${SLUICE_BIN:-$root/build/bin}" bin; chmod -R a+rX bin
  $ cp "$SCENARIO_DIR/main" "$root"/deploy/systemd/*.service "$root/tests/harness/lib.sh" "$root/tests/scenarios/confinement/common.sh" .
  $ "$SCENARIO_DIR/boot" . >said; grep -q '^==' said || cat said; part() { sed -n "/^== $1/,/^==/{/^==/!p}" said; }
  $ sed '/^==/Q' said; part groups
  0::/system.slice/sluice-guest.scope/job_1/step_batch
  0::/system.slice/sluice-guest.scope/job_1/step_0
  $ part cores
  2
  1

Row I4: devices are constrained however many there are. This node has 3,002.

  $ part devices
  
  1
  gpu0 gpu1 many/0 many/2999
  gpu0
  $ part memory
  41943040
  0
  slurmstepd: error: Detected 1 oom_kill event in StepId=5.batch. Some of the step tasks have been OOM Killed.
  slurmstepd: error: step batch ran out of memory on guest: the limit was 40M, and the peak was 40M
  slurmstepd: error: Detected 1 oom_kill event in StepId=6.0. Some of the step tasks have been OOM Killed.
  slurmstepd: error: step 0 ran out of memory on guest: the limit was 40M, and the peak was 40M
  srun: error: guest: task 0: Out Of Memory
  5|OUT_OF_MEMORY|0:125
  5.batch|OUT_OF_MEMORY|0:125
  6|OUT_OF_MEMORY|253:0
  6.batch|FAILED|253:0
  6.0|OUT_OF_MEMORY|0:125
  $ part 'a process that forks'
  idle

A job, and its limits, outlast restarts of both units.

  $ part 'a restart'
  active
  active
  step
  slurmstepd: error: Detected 1 oom_kill event in StepId=8.batch. Some of the step tasks have been OOM Killed.

Row I6: the daemon moves beneath its unit's group, so daemon-reload resets no limit, and nothing logs a warning.

  $ part 'a reload'
  0::/system.slice/sluice-node.service/daemon
  209715200
  0::/system.slice/sluice-node.service/daemon
  209715200
  52428800

With no job, a stop leaves no group.

  $ part 'a stop'
  0::/system.slice/sluice-guest.scope/job_11/step_batch

Without a scope the daemon makes room in its own group.

  $ part 'without a scope'
  0::/system.slice/sluice-node.service/sluice-guest/job_13/step_batch
  slurmstepd: error: Detected 1 oom_kill event in StepId=13.batch. Some of the step tasks have been OOM Killed.
