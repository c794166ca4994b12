sluice logs finds a job that has left the queue.

  $ cluster_up <<EOF
  > MinJobAge=2
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ sbatch -Q -W --wrap 'echo hello'; eventually '! squeue -j 1'; sluice logs 1; sluice logs 9
  hello
  sluice: error: Invalid job id specified
  [1]
