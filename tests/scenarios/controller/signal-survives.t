A signal that was accepted arrives once, though the controller and the node's daemon die before it is obeyed.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ as alice sbatch -Q --wrap 'trap "echo USR1" USR1; trap "echo USR2; exit" USR2; touch ready; while :; do sleep 0.1; done'
  $ eventually 'test -e ready'
  $ kill -STOP "$(sluiced pids nodes | head -1)"
  $ as alice scancel --batch --signal=USR1 1
  $ cluster kill controller; cluster kill n1; cluster start n1; cluster start controller
  $ eventually 'grep USR1 slurm-1.out'
  $ cluster kill controller; cluster start controller
  $ eventually 'scancel --batch --signal=USR2 1'; wait_state 1 COMPLETED; cat slurm-1.out
  USR1
  USR2
