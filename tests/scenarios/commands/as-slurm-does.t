Details that tests/differential found, where Slurm's manuals say little.

  $ cluster_up <<EOF
  > NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF

A job's record has lines for these options, and a held job keeps its start.

  $ sbatch -QH -t 10 -b 2091-01-01 --sockets-per-node=2 --spread-job --kill-on-invalid-dep=no --wrap true
  $ scontrol show job 1 | field ReqB:S:C:T Socks/Node SpreadJob KillOInInvalidDependent StartTime EndTime
  ReqB:S:C:T=0:0:*:*
  Socks/Node=2
  SpreadJob=Yes
  KillOInInvalidDependent=No
  StartTime=2091-01-01T00:00:00
  EndTime=2091-01-01T00:10:00

sacct's --nodelist selects steps as well as jobs.

  $ sbatch -QW -N2 -o /dev/null --wrap 'srun -N1 -n1 -w n1 true; srun -N1 -n1 -w n2 true; srun true'
  $ sacct -nP -N n2 -o JobID | xargs
  2 2.1 2.2

--chdir moves the tasks and the files that they open, but not those that srun opens.

  $ mkdir sub; echo here >in; echo there >sub/in
  $ srun -Q -D sub -i in -o plain cat; srun -Q -D sub -o of-job.%j -e of-task.%t true; cat plain; ls of-* sub/of-*
  here
  of-job.4
  sub/of-task.0

A step of several nodes is told when it is memory that they lack.

  $ salloc -Q -N2 --ntasks-per-node=4 srun --mem=9G true
  srun: error: Unable to create step for job 5: Memory required by task is not available
  [1]

With --uid, root has only that user's rights, and nobody else gains any.

  $ as alice sbatch -QH -t 10 --wrap true; scontrol -u bob update JobId=6 Comment=his
  Invalid user id for job 6
  [1]
  $ scontrol --uid=$(id -u alice) update JobId=6 Comment=hers; squeue -h -j 6 -o %k
  hers
  $ as bob scontrol -u alice update JobId=6 Comment=his; scontrol -u no-such-user ping
  scontrol: error: Cannot act as alice: Operation not permitted
  scontrol: error: Invalid user name: no-such-user
  [1]

srun --exclusive takes whole nodes for its job, and only what the tasks need for its step.

  $ for who in '' =allocation =user; do srun -Q --exclusive$who sh -c 'echo $SLURM_JOB_CPUS_PER_NODE $SLURM_CPUS_ON_NODE'; done
  4 1
  4 4
  1 1
