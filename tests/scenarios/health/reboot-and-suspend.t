A job that waits for a reboot cannot be suspended: a second one could take its node, and neither would leave it.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > RebootProgram=$CLUSTER_DIR/restart
  > EOF
  $ touch stuck.n1; sbatch -Q --reboot --wrap true; wait_state 1 CONFIGURING
  $ scontrol suspend 1 2>&1 | grep -c 'presently disabled'; squeue -h -o %T
  1
  CONFIGURING
