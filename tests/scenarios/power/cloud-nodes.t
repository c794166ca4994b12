A job waits for a cloud node through a restart, and starts once the node's host has joined.

  $ . $SCENARIO_DIR/power.sh
  $ printf 'SwitchName=left Nodes=n1,c1\nSwitchName=right Nodes=c2\nSwitchName=top Switches=left,right\n' >$CLUSTER_DIR/topology.conf
  $ power_up 600 <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > NodeName=c[1-2] CPUs=2 RealMemory=100 State=CLOUD
  > PartitionName=main Nodes=ALL Default=YES
  > TopologyPlugin=topology/tree
  > SuspendTime=600
  > MaxNodeCount=4
  > SlurmctldParameters=cloud_reg_addrs
  > EOF
  $ leaves() { scontrol show topology | awk '$2 == "Level=0" { print $1, $4 }'; }
  $ sbatch -Q -w c1 --wrap "$until_go"; called 'resume c1'; restart; squeue -h -o %T
  CONFIGURING
  $ boot c1; wait_state 1 RUNNING

Row P1: a node that is marked for power-down stays a cloud node, with its address, through a reconfigure and a restart.

  $ scontrol update NodeName=c1 NodeAddr=127.0.0.9; scontrol power down c1
  $ scontrol reconfigure; scontrol show node c1 | field State NodeAddr
  State=MIXED+CLOUD+POWER_DOWN
  NodeAddr=127.0.0.9
  $ daemon down c1; restart; scontrol show node c1 | field State NodeAddr | sed 's/+NOT_RESPONDING//'
  State=MIXED+CLOUD+POWER_DOWN
  NodeAddr=127.0.0.9

With cloud_reg_addrs, its next registration replaces the address.

  $ daemon up c1; scontrol show node c1 | field NodeAddr
  NodeAddr=127.0.0.1

Row N5: a suspended job counts once across a reconfigure, so the node powers down when it ends.

  $ scontrol suspend 1; scontrol reconfigure; scontrol resume 1; test -e calls && grep suspend calls
  [1]
  $ touch go; wait_state 1 COMPLETED; called 'suspend c1'; daemon down c1; scontrol update NodeName=c1 State=RESUME
  $ scontrol show node c1 | field State NodeAddr
  State=IDLE+CLOUD+POWERED_DOWN
  NodeAddr=c1

Row P2: it has kept its place in the topology. A place that scontrol gave it ends when it powers down.

  $ leaves
  SwitchName=left Nodes=c1,n1
  SwitchName=right Nodes=c2
  $ scontrol power up c1; called 'resume c1'; scontrol update NodeName=c1 Topology=default:right; leaves
  SwitchName=left Nodes=n1
  SwitchName=right Nodes=c[1-2]
  $ scontrol power down c1; called 'suspend c1'; scontrol update NodeName=c1 State=RESUME; leaves
  SwitchName=left Nodes=c1,n1
  SwitchName=right Nodes=c2

Row O2: edits of the topology take effect on a reconfigure and on a restart.

  $ sed -i 's/n1,c1/n1,c2/; s/Nodes=c2$/Nodes=c1/' $CLUSTER_DIR/topology.conf; scontrol reconfigure; leaves
  SwitchName=left Nodes=c2,n1
  SwitchName=right Nodes=c1
  $ sed -i 's/^NodeName=n1 /&Topology=default:right /' $SLURM_CONF; restart; leaves
  SwitchName=left Nodes=c2
  SwitchName=right Nodes=c1,n1

Row N3: each registration of a dynamic node updates its address.

  $ boot d1 --define 'CPUs=1 RealMemory=100'; scontrol show node d1 | field NodeAddr
  NodeAddr=127.0.0.1
  $ scontrol update NodeName=d1 NodeAddr=127.0.0.9; scontrol show node d1 | field NodeAddr
  NodeAddr=127.0.0.9
  $ daemon down d1; daemon up d1; scontrol show node d1 | field NodeAddr
  NodeAddr=127.0.0.1
