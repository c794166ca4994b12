A step that cannot run is refused at once and with its cause, and nobody gets into another user's job.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ as alice salloc -Q -N2 -n4 --no-shell; step() { as alice srun --jobid=1 "$@" touch ran; }
  $ step -n5; step -c5; step --mem=1G; step -N3; step -w n9; step -x 'n[1-2]'; step -r2; step -C fast
  srun: error: Unable to create step for job 1: More processors requested than permitted
  srun: error: Unable to create step for job 1: More processors requested than permitted
  srun: error: Unable to create step for job 1: Memory required by task is not available
  srun: error: Only allocated 2 nodes asked for 3
  srun: error: Unable to create step for job 1: Requested node configuration is not available
  srun: error: Hostlist is empty!  Can't run job.
  srun: error: --relative and --nodes option incompatible with count of allocated nodes (2+1>2)
  srun: error: Unable to create step for job 1: Invalid feature specification
  [1]
  $ step --exact --whole; step -r1 -w n1; step --cpu-bind=bogus; step --mpi=bogus; step --het-group=1; step -o /absent/out
  srun: error: --exact and --whole are mutually exclusive.
  srun: error: -r,--relative not allowed with -w,--nodelist or -x,--exclude.
  srun: error: unrecognized --cpu-bind argument "bogus"
  srun: error: Invalid MPI type 'bogus', --mpi=list for acceptable types
  srun: error: Requested het-group offset exceeds highest hetjob index (1 > 0)
  srun: error: Could not open stdout file /absent/out: No such file or directory
  [1]
  $ for option in --accel-bind=g --no-allocate --async; do step $option 2>&1 | grep -c -- "${option%=*}"; done
  1
  1
  1
  $ srun --jobid=77 touch ran
  srun: error: Unable to confirm allocation for job 77: Invalid job id specified
  srun: Check SLURM_JOB_ID environment variable. Expired or invalid job 77
  [1]
  $ test -e ran
  [1]

A working folder that is missing is named, and nothing runs elsewhere.

  $ as alice srun --jobid=1 -n1 -D /absent pwd 2>err || echo failed; grep -om1 /absent err
  failed
  /absent

Bob can neither launch, attach, copy, measure nor signal, by the controller's socket or by the node's.

  $ as alice srun --jobid=1 -n1 sh -c 'echo $SLUICE_SOCKET >socket; echo secret; ./gate go' >/dev/null & eventually 'test -s socket'
  $ step=$(squeue -h -s -o %i)
  $ for socket in '' $(cat socket); do
  >   bob() { SLUICE_SOCKET=$socket as bob "$@" 2>&1 | grep -o 'secret\|Access/permission denied'; }
  >   bob srun --jobid=1 --overlap touch ran; bob sattach $step; bob sbcast -j1 gate copy; bob sstat -n -j $step; bob scancel -s KILL $step
  > done | uniq -c | xargs
  10 Access/permission denied
  $ touch go; wait $!; ls ran copy 2>/dev/null
  [2]

A refused step leaves its output file as it was. SLURM_TEST_EXEC looks for the program before any task starts.

  $ echo precious >kept; srun --jobid=1 -n5 -o kept true 2>/dev/null; cat kept
  precious
  $ SLURM_TEST_EXEC=1 srun --jobid=1 ./kept
  srun: fatal: Can not execute ./kept
  [1]

An srun that waits for more than other jobs says for what.

  $ scancel 1; scontrol update PartitionName=main State=DOWN; srun --immediate=2 true
  srun: Requested partition configuration not available now
  srun: job 2 queued and waiting for resources
  srun: error: Unable to allocate resources: Requested nodes are busy
  [1]
