scontrol power, and power actions.

  $ . $SCENARIO_DIR/power.sh
  $ power_up <<EOF
  > NodeName=n[1-3] CPUs=2 RealMemory=100
  > NodeName=c[1-3] CPUs=2 RealMemory=100 State=CLOUD
  > PartitionName=main Nodes=n[1-3] Default=YES
  > PartitionName=cloud Nodes=c[1-3]
  > PowerAction=far Program="$CLUSTER_DIR/other far"
  > PowerAction=near Location=slurmd Program="$CLUSTER_DIR/other near"
  > SlurmctldParameters=max_powered_nodes=5
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ as alice scontrol power up c1; scontrol power up asap c1; scontrol power up c1 Action=none; scontrol power up c1 Action=near
  scontrol_power_nodes error: Invalid user id
  asap is only for power down
  scontrol_power_nodes error: there is no PowerAction none
  scontrol_power_nodes error: a node that is off cannot run an action with Location=slurmd
  [1]
  $ scontrol power up c[1-3]
  scontrol_power_nodes error: that would exceed max_powered_nodes
  [1]

max_powered_nodes holds jobs back too, and says so.

  $ scontrol power up c1 Action=far; called 'other far c1'; state c1
  State=IDLE+CLOUD+NOT_RESPONDING+POWERING_UP
  $ sbatch -Q -p cloud -N3 --wrap true; eventually 'squeue -h -o %r | grep max_'; squeue -h -o %r
  ReqNodeNotAvail, cannot power up: max_powered_nodes leaves no room
  $ scontrol power down n3 Action=near; called 'other near n3'; called 'resume c[2-3]'; scancel 1

ASAP lets the job finish, and takes no other. FORCE requeues it.

  $ sbatch -Q -w n1 --wrap "$until_go"; sbatch -Q -w n2 --wrap "$until_go"; wait_state 2 RUNNING; wait_state 3 RUNNING
  $ scontrol power down asap n1 Reason=moving; sinfo -hn n1 -p main -o '%T %E'
  draining! moving
  $ scontrol power down force n2; eventually 'grep "suspend n2" calls'; scontrol show job 3 | field Restarts; scancel 3
  Restarts=1
  $ touch go; wait_state 2 COMPLETED; called 'suspend n1'; wait_node n1 idle~

A daemon that SuspendProgram left running does not bring its node back. ResumeProgram's call does.

  $ srun -Q -w n1 printenv SLURMD_NODENAME; grep -c 'resume n1' calls
  n1
  1
