How the options for nodes, tasks and CPUs bear on each other.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF
  $ size() { squeue -h -O 'NumNodes:/,NumTasks:/,NumCPUs:' -j "$(sbatch -H --parsable "$@" --wrap true)"; }
  $ size -N2 --tasks-per-node=3 -c2; size --tasks=2; size -w 'n[1-2],n1'; size -N1 -B 2:2; size --tres-per-task=cpu=3 -n2
  2/6/12
  1/2/2
  2/2/2
  1/4/4
  1/2/6
  $ size -N3 -n2
  sbatch: warning: can't run 2 processes on 3 nodes, setting nnodes to 2
  2/2/2

--ntasks-per-node without --ntasks gives nodes times that many tasks, whatever else describes the node (B2, B3).

  $ for shape in --mincpus=1 --sockets-per-node=2 --cores-per-socket=2 --threads-per-core=2 --hint=nomultithread -B2:2:1; do
  >   sbatch -Q -W -o out -N2 --ntasks-per-node=3 $shape --wrap 'echo $SLURM_NTASKS $SLURM_TASKS_PER_NODE'; cat out
  > done | uniq -c | xargs
  6 6 3(x2)

Lists of node counts, and files of nodes.

  $ where() { sbatch -Q -W -o out "$@" --wrap 'echo $SLURM_JOB_NODELIST'; cat out; }
  $ printf '# wanted\nn3 n1 # and again\r\nn[1,3]*2\n' >hosts
  $ where -F hosts; where -w ./hosts; where -x ./hosts; where -N2,4 -x n2; where -N1-3 --use-min-nodes -x n1,n3
  n[1,3]
  n[1,3]
  n2
  n[1,3]
  n2
  $ sbatch -F absent --wrap true 2>&1 | grep -c 'absent: No such file'
  1
  $ echo 'n[1-' >broken; sbatch -F broken --wrap true
  sbatch: error: broken: invalid host list: n[1-
  [1]

A kind of memory on the command line replaces another from the environment, but not one from the script.

  $ squeue -h -o %m -j "$(SBATCH_MEM_PER_CPU=10 sbatch -H --parsable --mem=1G --wrap true)"
  1G
  $ printf '#!/bin/sh\n#SBATCH --mem=1G\n' | sbatch --mem-per-cpu=10
  sbatch: fatal: --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.
  [1]
