What a step takes from its job where its own options are silent. The layouts are those of Slurm 22.05.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ where() { wait_empty; salloc -Q $1 srun -l "${@:2}" printenv SLURMD_NODENAME | sort -n | awk '{ print $2 }' | xargs; }

A node list adds to the job's count of nodes, and does not replace it.

  $ where '-N3 -n6 --exclusive' -w n2 -n4
  n1 n1 n2 n3
  $ where '-N3 --exclusive' -w n2
  n1 n2 n3
  $ where '-N2 --ntasks-per-node=2' -w n2
  n1 n1 n2 n2
  $ where '-N3 --exclusive' -w n2 -N1
  n2

Fewer tasks than that count get a warning.

  $ where -N3 -n1 -w n2
  srun: warning: can't run 1 processes on 3 nodes, setting nnodes to 1
  n2
  $ where -N3 -n2
  srun: warning: can't run 2 processes on 3 nodes, setting nnodes to 2
  n1 n2

Tasks see the job's name, unless the step or the script has another. A step in another job takes that job's.

  $ salloc -Q sh -c 'name="printenv SLURM_JOB_NAME"; srun $name; srun -J step $name; SLURM_JOB_NAME=bash srun $name; squeue -h -j $SLURM_JOB_ID -o %j'
  interactive
  step
  bash
  interactive
  $ salloc -Q -J other --no-shell; other=$(squeue -h -n other -o %i); salloc -Q -J own srun --jobid=$other printenv SLURM_JOB_NAME
  other

salloc words an --immediate refusal as srun does.

  $ salloc -I -N3 --exclusive true
  salloc: error: Unable to allocate resources: Requested nodes are busy
  [1]
