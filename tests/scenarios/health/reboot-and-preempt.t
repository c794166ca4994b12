A job that gives way to one with --reboot is requeued, since the reboot would wait for ever for a suspended one.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=low Nodes=ALL Default=YES PriorityTier=1
  > PartitionName=high Nodes=ALL PriorityTier=2
  > PreemptType=preempt/partition_prio
  > PreemptMode=SUSPEND,GANG
  > DefMemPerCPU=100
  > RebootProgram=$CLUSTER_DIR/restart
  > EOF
  $ sbatch -Q -n2 -J victim --wrap '[ -n "$SLURM_RESTART_COUNT" ] || sleep 600'; wait_state 1 RUNNING
  $ sbatch -Q -p high -J urgent --reboot --wrap true; wait_state 2 COMPLETED; wc -l <restarts
  1
  $ scontrol update JobId=1 StartTime=now 2>/dev/null; wait_empty; sacct -nXPD -o JobName,State
  victim|PREEMPTED
  victim|COMPLETED
  urgent|COMPLETED
