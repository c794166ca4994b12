A controller that has stood still for longer than SlurmdTimeout does not blame its nodes for the silence.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > SlurmdTimeout=6
  > EOF
  $ sbatch -Q --wrap 'echo start; until [ -e go ]; do sleep 0.2; done'; eventually 'test -s slurm-1.out'

As when a laptop sleeps, both daemons stop.

  $ controller=$(cluster pids controller); nodes=$(cluster pids nodes); kill -STOP $controller $nodes; sleep 11
  $ kill -CONT $controller; squeue -h -o '%T'; kill -CONT $nodes
  RUNNING
  $ touch go; wait_state 1 COMPLETED; scontrol show job 1 | field Restarts; cat slurm-1.out; sinfo -h -o %E
  Restarts=0
  start
  none
