A sweep whose tasks name no memory is told why they do not share a node. Once it has ended, a task that failed is shown.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ sbatch -Q -a 1-3 --wrap 'until [ -e go ]; do sleep 0.1; done; [ $SLURM_ARRAY_TASK_ID != 2 ]'; wait_state 1_1 RUNNING
  $ sluice why 1 | tail -1
  It names no memory, so it takes all of a node's. With --mem, such jobs could share a node.
  $ touch go; wait_empty; sluice why 1 | head -1
  Job 1_2 failed with exit code 1.
