A job that requeues itself, and outlives its SIGTERM, sees scontrol succeed.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q -a 1-8 --wrap 'trap : TERM; scontrol requeuehold $SLURM_JOB_ID; echo $? >>statuses'
  $ until [ "$(cat statuses 2>/dev/null | wc -l)" = 8 ]; do sleep 0.1; done; uniq statuses
  0
