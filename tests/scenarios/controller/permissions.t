What owners and administrators may change.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES MaxTime=2:00:00
  > PartitionName=meta Nodes=n2 RootOnly=YES
  > DefMemPerCPU=100
  > EOF

While a job is pending, its owner may raise its time limit within the partition's, and take back a nice value.

  $ as alice sbatch -Q -b now+1day -t 20 --nice=5 --wrap 'sleep 300'
  $ as alice scontrol update job=1 timelimit=40 nice=2; squeue -h -o '%l %y'
  40:00 2
  $ for change in timelimit=4:00:00 nice=-2; do as alice scontrol update job=1 $change; done; squeue -h -o '%l %y'
  Access/permission denied for job 1
  Access/permission denied for job 1
  40:00 2

A deadline in the past is refused, and does not end the job.

  $ scontrol update job=1 deadline=2001-01-01; squeue -h -o %T
  Invalid time specified for job 1
  PENDING

A priority that was set replaces the nice value, and lasts until the job is held and released.

  $ scontrol update job=1 priority=77; squeue -h -o '%Q %y'
  77 0
  $ scontrol hold 1; scontrol release 1; squeue -h -o %Q | grep -cx 77
  0
  [1]

Suspending twice is no error.

  $ scontrol update job=1 starttime=now; wait_state 1 RUNNING; scontrol suspend 1 && scontrol suspend 1; scancel 1

Root may put another user's job into a RootOnly partition.

  $ sbatch -H --uid=alice -p meta --wrap true; as alice sbatch -H -p meta --wrap true
  Submitted batch job 2
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]

Resuming a range resumes those of its nodes that are out.

  $ scontrol update nodename=n2 state=drain reason=disk; scontrol update nodename='n[1-2]' state=resume
  slurm_update error: Invalid node state transition
  [1]
  $ sinfo -h -R
