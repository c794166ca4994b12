Which idle nodes are powered down, and how fast.

  $ . $SCENARIO_DIR/power.sh
  $ power_up <<EOF
  > NodeName=a[1-3],kept,once,slow,sick CPUs=1 RealMemory=100
  > NodeName=own CPUs=1 RealMemory=100 SuspendTime=INFINITE
  > NodeName=c[1-3] CPUs=1 RealMemory=100 State=CLOUD
  > PartitionName=main Nodes=a[1-3],own,sick Default=YES
  > PartitionName=kept Nodes=kept
  > PartitionName=once Nodes=once PowerDownOnIdle=YES
  > PartitionName=slow Nodes=slow SuspendTime=600
  > PartitionName=cloud Nodes=c[1-3]
  > SuspendTime=1
  > ResumeRate=2
  > SuspendExcParts=main,kept,once
  > SuspendExcStates=DRAIN
  > SlurmctldParameters=idle_on_node_suspend
  > EOF
  $ up() { sinfo -hN -o '%N %T' | awk '$2 !~ /[~%]/ { print $1 }' | xargs; }
  $ scontrol update NodeName=sick State=DRAIN Reason=fan
  $ scontrol update SuspendExcNodes=a[1-3]:1; scontrol update SuspendExcParts-=main
  $ eventually '[[ $(sinfo -hN -o %T -n a[1-3] -p main | grep -c "~") == 2 ]]'; up
  a? kept once own sick slow (glob)

PowerDownOnIdle ignores the exclusions. With idle_on_node_suspend a node leaves its drain behind.

  $ srun -Q -p once true; wait_node once idle~
  $ scontrol update SuspendExcStates=; wait_node sick idle~; up
  a? kept own slow (glob)

What scontrol has set outlasts a restart, and a reconfigure only with KeepPowerSaveSettings.

  $ shown() { scontrol show config | awk '/^SuspendExc/ { print $3 }' | xargs; }
  $ restart; shown
  a[1-3]:1 kept,once (null)
  $ echo ReconfigFlags=KeepPowerSaveSettings >>$SLURM_CONF; scontrol reconfigure; shown
  a[1-3]:1 kept,once (null)
  $ sed -i /^ReconfigFlags/d $SLURM_CONF; scontrol reconfigure; shown
  (null) main,kept,once DRAIN
  $ scontrol update SuspendExcNodes=nobody; scontrol update SuspendExcStates=SLEEPY; as alice scontrol update SuspendExcParts=
  slurm_update error: SuspendExcNodes: there is no node nobody
  slurm_update error: SuspendExcStates: expected some of CLOUD|*, not 'SLEEPY' (glob)
  slurm_update error: Invalid user id
  [1]

ResumeRate lets two of three nodes begin in the first half minute.

  $ sbatch -Q -p cloud -N3 --wrap true; eventually 'grep resume calls'; grep resume calls
  resume c[1-2]
