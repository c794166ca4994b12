SuspendTimeout never ends early.

  $ . $SCENARIO_DIR/power.sh
  $ power_up <<EOF
  > NodeName=c[1-2] CPUs=1 RealMemory=100 State=CLOUD
  > PartitionName=quick Nodes=c1
  > PartitionName=slow Nodes=c2 SuspendTimeout=600
  > SuspendTime=600
  > EOF
  $ scontrol power up c[1-2]; called 'resume c[1-2]'
  $ began=$(date +%s%N); scontrol power down c1; called 'suspend c1'; wait_node c1 idle~
  $ (($(date +%s%N) - began >= 10 ** 9))

A daemon that SuspendProgram left running stays out, though it had only just started and the wait was cut short.

  $ boot c2; scontrol power down c2; called 'suspend c2'; scontrol update NodeName=c2 State=RESUME
  $ eventually 'log_of c2 | grep "it is powered down"'; state c2
  State=IDLE+CLOUD+POWERED_DOWN
  $ scontrol power up c2; wait_node c2 idle
