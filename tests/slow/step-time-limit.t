A step that runs out of its own time ends, and its job goes on.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ salloc -Q --no-shell; srun --jobid=1 --time=1 sleep 300 2>err; echo $?; grep -o 'DUE TO TIME LIMIT' err
  143
  DUE TO TIME LIMIT
  $ eventually 'sacct -nP -j 1.0 -o State | grep TIMEOUT'; srun --jobid=1 echo goes on
  goes on
