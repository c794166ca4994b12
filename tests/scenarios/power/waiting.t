A batch script starts once its first node is up, and its steps wait for the others.

  $ . $SCENARIO_DIR/power.sh
  $ power_up <<EOF
  > NodeName=c[1-4],late CPUs=1 RealMemory=100 State=CLOUD
  > PartitionName=main Nodes=c[1-4] Default=YES
  > PartitionName=late Nodes=late ResumeTimeout=1
  > SuspendTime=600
  > SchedulerParameters=requeue_on_resume_failure
  > EOF
  $ script='touch began-$SLURM_JOB_ID; srun printenv SLURMD_NODENAME | sort'
  $ sbatch -Q -w c[1-2] --wrap "$script"; called 'resume c[1-2]'; boot c1; eventually 'test -e began-1'
  $ boot c2; wait_state 1 COMPLETED; tail -2 slurm-1.out
  c1
  c2

With --wait-all-nodes it does not.

  $ sbatch -Q -w c[3-4] --wait-all-nodes=1 --wrap "$script"; called 'resume c[3-4]'; boot c3; squeue -h -o %T
  CONFIGURING
  $ boot c4; wait_state 2 COMPLETED

requeue_on_resume_failure saves even a job that may not be requeued. A partition has its own ResumeTimeout.

  $ sbatch -Q -p late --no-requeue --wrap true; wait_node late down~; wait_state 3 PENDING; scontrol show job 3 | field Restarts
  Restarts=1
