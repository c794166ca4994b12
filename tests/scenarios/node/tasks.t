What a supervisor does around a step's tasks, and what becomes of a step whose node fails.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=1000 RealMemory=4000
  > NodeName=real CPUs=$(nproc) RealMemory=4000
  > PartitionName=main Nodes=n[1-2] Default=YES
  > PartitionName=real Nodes=real
  > DefMemPerCPU=100
  > EOF

Processes are bound only on the node whose definition matches the hardware.

  $ sbatch -Q -W -p real -o bound --wrap 'nproc; srun nproc'; cat bound
  1
  1
  $ sbatch -Q -W -o free --wrap 'nproc; srun nproc'; diff <(nproc; nproc) free

Files on the nodes get labels, and an unfinished last line.

  $ srun -Q -N1 -n2 -l -o 'out.%t' sh -c 'echo one; echo two >&2; printf three'; cat out.0 out.1 | xargs
  0: one 0: two 0: three 1: one 1: two 1: three

A task's children are killed when it ends, unless it is to wait for them.

  $ srun -Q sh -c '(sleep 300; echo late) & exit 3' 2>/dev/null
  [3]
  $ srun -Q --wait-for-children sh -c '(sleep 0.2; echo late) & exit 3' 2>/dev/null
  late
  [3]

A step of a --no-kill job loses its place on a node that goes down, and later steps use what is left.

  $ id=$(sbatch --parsable -k -N2 -o log --wrap 'srun sh -c "touch up.\$SLURM_PROCID; exec sleep 300" 2>/dev/null; srun -N1 -n1 printenv SLURMD_NODENAME')
  $ eventually 'test -e up.0 -a -e up.1'; cluster kill n2; scontrol update NodeName=n2 State=DOWN Reason=test; wait_state $id COMPLETED; tail -n 1 log
  n1
  $ sacct -nP -j $id.0 -o State | tail -n 1
  NODE_FAIL
