sluice logs shows a batch job's output to those who may read it.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ as alice sbatch -Q -H -e errors --wrap 'echo one; echo oops >&2; ./gate go; printf two'; as alice sluice logs 1
  sluice: error: job 1 has not started; -f waits for it
  [1]
  $ as alice sluice logs -f 1 >seen 2>seen.err & scontrol release 1; eventually 'grep oops seen.err'; as alice sluice logs 1 2>/dev/null
  one
  $ touch go; wait $!; cat seen.err seen; echo
  oops
  one
  two
  $ as alice sluice logs 1 2>&1 >/dev/null
  oops

Others are refused, and the owner gets nothing that the owner may not read.

  $ as bob sluice logs 1
  sluice: error: Access/permission denied
  [1]
  $ install -m 600 /dev/stdin private <<<secret; rm slurm-1.out; as alice ln -s private slurm-1.out; as alice sluice logs 1 2>&1 | mask
  sluice: error: DIR/area/slurm-1.out: Permission denied

An array's tasks are named one at a time.

  $ sbatch -Q -W -a 1-2 --wrap 'echo task $SLURM_ARRAY_TASK_ID'; sluice logs 2_1; sluice logs 2_2; sluice logs 2
  task 1
  task 2
  sluice: error: job 2 is an array: name one task, as 2_1
  [1]
  $ srun true; sluice logs 4; sluice logs 99
  sluice: error: job 4 has no script: its output went to its srun or salloc
  sluice: error: Invalid job id specified
  [1]

Following outlasts a restart of the node's daemon, and repeats nothing.

  $ sbatch -Q -w n2 --wrap 'echo before; ./gate again; echo after'; sluice logs -f 5 >seen & eventually 'grep before seen'
  $ cluster kill n2; cluster start n2; touch again; wait $!; cat seen
  before
  after
