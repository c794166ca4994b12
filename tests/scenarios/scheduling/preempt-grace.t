A victim is warned, and its room is kept through a restart of the controller.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PreemptType=preempt/partition_prio
  > PreemptMode=REQUEUE
  > PreemptParameters=send_user_signal
  > PartitionName=low Nodes=ALL Default=YES GraceTime=600
  > PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q -o out --signal=B:USR1 --wrap 'trap "echo warned" USR1; echo began; until [ -e gate ]; do sleep 0.1; done'
  $ eventually 'grep began out'; scontrol show job 1 | field PreemptEligibleTime PreemptTime | mask
  PreemptEligibleTime=TIME
  PreemptTime=None
  $ sbatch -Q -p high -n2 --wrap 'sleep 600'; eventually 'grep warned out'
  $ cluster kill controller; cluster start controller
  $ sbatch -Q --wrap 'sleep 600'; wait_reason 3 Resources; squeue -h -S i -o '%i %T'
  1 RUNNING
  2 PENDING
  3 PENDING

It counts as preempted even if it ends by itself.

  $ touch gate; wait_state 2 RUNNING; sacct -j1 -DXnP -o State
  PREEMPTED
  PENDING

A partition may not be told to suspend where nothing would resume.

  $ scontrol update PartitionName=low PreemptMode=SUSPEND 2>&1 | grep -o 'needs GANG'
  needs GANG
  $ scontrol update PartitionName=low PreemptMode=CANCEL; scontrol show partition low | field PreemptMode
  PreemptMode=CANCEL
