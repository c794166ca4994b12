The examples of a workflow and of an interactive shell.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ examples=${LAUNCHER%/tools/*}/examples
  $ "$examples"/workflow.sh
  500500
  $ echo 'echo "on $SLURMD_NODENAME"; exit' | SHELL=/bin/sh script -qec "$examples/interactive-shell.sh -w n2" /dev/null | grep -o 'on n2'
  on n2
