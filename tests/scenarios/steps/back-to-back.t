When srun or salloc returns, its job is over and its nodes are free.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ for round in {1..10}; do srun -N3 true; squeue -h; salloc -Q -N3 true; squeue -h; done
  $ sacct -nXP -o State | uniq -c | xargs
  20 COMPLETED
