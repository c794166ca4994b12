Flags of SchedulerParameters and LaunchParameters that change what users may do.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > Licenses=cad:8
  > SchedulerParameters=max_script_size=200,disable_job_shrink,ignore_prefer_validation,bf_min_age_reserve=1000
  > LaunchParameters=srun_exclusive_allocation
  > EOF
  $ sbatch --wrap "true $(seq -s ' ' 100)" 2>&1 | grep -o 'exceeds 200 bytes'
  exceeds 200 bytes
  $ srun -Q --prefer=unheard-of echo ran; srun -Q -C unheard-of true 2>&1 | grep -o 'Invalid feature'
  ran
  Invalid feature
  $ for exact in '' --exact; do srun -Q --exclusive $exact printenv SLURM_CPUS_ON_NODE; done
  4
  1
  $ srun -Q -n2 --tres-per-task=license/cad=3 printenv SLURM_JOB_LICENSES | uniq
  cad:6
  $ wide=$(as alice sbatch --parsable -o /dev/null -N2 --exclusive -t 10 --wrap 'sleep 600'); wait_state $wide RUNNING
  $ as alice scontrol update JobId=$wide NumNodes=1 2>&1 | grep -c 'not supported'
  1
  $ scontrol update JobId=$wide NumNodes=1 >/dev/null; squeue -h -j $wide -o %D
  1

A job that has only just become eligible has no promise, so a long one may take a node that it needs.

  $ young=$(sbatch --parsable -o /dev/null -N2 --exclusive -t 10 --wrap true); wait_reason $young Resources
  $ long=$(sbatch --parsable -o /dev/null -t 100 --wrap true); wait_state $long COMPLETED

Once it is old enough, it has.

  $ sed -i s/reserve=1000/reserve=2/ $SLURM_CONF; scontrol reconfigure; scancel $young
  $ old=$(sbatch --parsable -o /dev/null -N2 --exclusive -t 10 --wrap true); sleep 4
  $ long=$(sbatch --parsable -o /dev/null -t 100 --wrap true); wait_reason $long Priority
