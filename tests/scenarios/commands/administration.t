scontrol's rarer commands, and corners of heterogeneous and signalled jobs.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000 Features=a
  > NodeName=wide Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Weight=5
  > PartitionName=main Nodes=ALL Default=YES MaxTime=2:00:00
  > PartitionName=phys Nodes=wide AllowGroups=physics DefMemPerCPU=50 OverTimeLimit=3
  > DefMemPerCPU=100
  > KillWait=7
  > EOF

The configuration that is written has the changes made since, and gives the same cluster again.

  $ scontrol create PartitionName=new Nodes=n2 MaxNodes=1; scontrol update NodeName=n2 Weight=3
  $ scontrol write config saved | mask; sluice check saved.* >/dev/null
  Slurm config saved to saved.TIME
  $ describe() { scontrol show partition | grep -v NodeSets; sinfo -N -o '%N %c %z %m %w %f'; scontrol show config | tail -n +2; }
  $ describe >before; cp saved.* $SLURM_CONF; scontrol reconfigure; describe | diff before -
  $ grep -E '^(KillWait|PartitionName=new)' $SLURM_CONF
  KillWait=7
  PartitionName=new MaxNodes=1 Nodes=n2

  $ scontrol errnumstr 2017; scontrol errnumstr 2; scontrol errnumstr 9999
  Invalid job id specified
  No such file or directory
  scontrol: error: Sluice has no error with the number 9999
  [1]
  $ sbatch -Q -w n1 --wrap 'echo up; sleep 300'; eventually 'test -s slurm-1.out'; scontrol show slurmd n1 | grep Steps
  Active Steps             = 1.batch
  $ scontrol update NodeName=n1 State=bogus 2>&1 | head -n 2
  Invalid input: state=bogus
  Request aborted
  $ as carol scontrol show partition phys; as carol scontrol -a show partition phys | head -n 1
  Partition phys not found
  PartitionName=phys

A script that a signal ends fails its job, and its step counts as cancelled.

  $ sbatch -Q --wrap 'kill -9 $$'; wait_state 2 FAILED; sacct -nP -j 2 -o JobID,State,ExitCode
  2|FAILED|0:9
  2.batch|CANCELLED|0:9

Threads that are left unused are no room for tasks.

  $ sbatch -Q -W -w wide -c2 --threads-per-core=1 -o room --wrap 'echo $SLURM_TASKS_PER_NODE'; cat room
  1

Naming one component of a pending heterogeneous job cancels nothing.

  $ sbatch -Q -H -n1 : -n2 --wrap true; scancel 4+1; squeue -h -j 4 -o %T
  scancel: error: Kill job error on job id 4+1: Operation not permitted on individual component of heterogeneous job
  PENDING
  PENDING
  $ sbatch -Q -H -a 1-2 --wrap true; scontrol show job 6_9
  Job 6_9 not found
  [1]

A short array with a stride is written out.

  $ for tasks in 0-30:10 0-10:2 0-12:2; do sbatch -Q -H -J stride -a $tasks --wrap true; done; squeue -h -n stride -S i -o %K
  0,10,20,30
  0,2,4,6,8,10
  0-12:2
