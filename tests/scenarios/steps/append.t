JobFileAppend keeps what a step's files hold, unless the step says otherwise.

  $ cluster_up <<END
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > JobFileAppend=1
  > END
  $ salloc -Q --no-shell; for file in here there.%t; do srun --jobid=1 -o $file echo 1; srun --jobid=1 -o $file echo 2; done; cat here there.0 | xargs
  1 2 1 2
  $ srun --jobid=1 -o here --open-mode=truncate echo 3; cat here
  3
