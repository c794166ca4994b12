The srun and salloc lines of workflow tools, launchers and training scripts.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ job() { sbatch -Q -W -o out "${@:1:$#-1}" --wrap "${!#}"; cat out; }

Snakemake, whose script may come on standard input.

  $ job -c2 'echo "echo \$SLURM_CPUS_PER_TASK" | srun -n1 --cpu-bind=q --cpus-per-task=2 sh'
  2

torchrun's scripts ask the first node for its address, and expect nothing else.

  $ job -N2 -n2 -c2 'set -- $(scontrol show hostnames $SLURM_JOB_NODELIST); srun --nodes=1 --ntasks=1 -w $1 printenv SLURMD_NODENAME'
  n1

Lightning and JAX find their peers in variables.

  $ job -N2 --ntasks-per-node=2 'srun sh -c "echo \$SLURM_PROCID \$SLURM_LOCALID \$SLURM_NODEID \$SLURM_NTASKS_PER_NODE \$SLURM_NODELIST" | sort'
  0 0 0 2 n[1-2]
  1 1 0 2 n[1-2]
  2 0 1 2 n[1-2]
  3 1 1 2 n[1-2]
  $ srun -w n3 printenv SLURM_STEP_NODELIST
  n3

Open MPI 5 checks the version. Its daemons get all of the job's CPUs, beside a running step.

  $ srun --version
  slurm 26.05.3
  $ cat >launch <<'END'
  > daemons() {
  >   srun --external-launcher --ntasks-per-node=1 --mpi=none --cpu-bind=none --jobid=$SLURM_JOB_ID "$@" \
  >     sh -c 'echo $SLURMD_NODENAME $SLURM_NODEID $SLURM_CPUS_ON_NODE' | sort
  > }
  > srun sh -c 'touch up; ./gate go' & ./gate up
  > daemons --kill-on-bad-exit --nodes=2 --nodelist=n2,n3 --ntasks=2
  > daemons --no-kill --kill-on-bad-exit=0 --ntasks=3
  > touch go; wait
  > END
  $ job -N3 -n6 -c2 '. ./launch'
  n2 0 4
  n3 1 4
  n1 0 4
  n2 1 4
  n3 2 4

MATLAB.

  $ job -N2 -n8 'srun --ntasks-per-node=1 --ntasks=2 --cpu-bind=none printenv SLURM_TASKS_PER_NODE'
  1(x2)
  1(x2)

--stepmgr changes nothing, since a job's first node always manages its steps.

  $ job --stepmgr -N2 'srun -l printenv SLURMD_NODENAME | sort'
  0: n1
  1: n2

A job that has shrunk runs its steps on what is left, whatever its variables still say.

  $ job -N3 -n3 'scontrol update JobId=$SLURM_JOB_ID NumNodes=2 >/dev/null; until [ $(srun printenv SLURMD_NODENAME | wc -l) = 2 ]; do sleep 0.1; done; srun printenv SLURM_JOB_NODELIST' | tail -n 2
  n[1-2]
  n[1-2]

srun asks for a heterogeneous job of its own, or shares out an ordinary one.

  $ srun -Q -l -n1 -w n1 echo server : -n2 -w n2 echo client | sort
  0: server
  1: client
  2: client
  $ job -N2 -n4 'srun -l -N1 -n1 printenv SLURMD_NODENAME : -N1 -n1 printenv SLURMD_NODENAME | sort'
  0: n1
  1: n2
