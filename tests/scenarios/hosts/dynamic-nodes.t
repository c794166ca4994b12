Row N1: nodes come and go at run time, by scontrol and by joining.

  $ . "$SCENARIO_DIR/loopback.sh"
  $ echo 'Name=gpu File=/dev/null' >"$CLUSTER_DIR/gres.conf"
  $ echo 'SwitchName=leaf Nodes=n1' >"$CLUSTER_DIR/topology.conf"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > NodeSet=rented Feature=spot
  > PartitionName=main Nodes=n1 Default=YES
  > PartitionName=burst Nodes=rented
  > PartitionName=every Nodes=ALL
  > MaxNodeCount=5
  > GresTypes=gpu
  > TopologyPlugin=topology/tree
  > DefMemPerCPU=10
  > EOF
  $ as alice sbatch -Q --wrap 'until [ -e go ]; do sleep 0.1; done'; wait_state 1 RUNNING
  $ scontrol create NodeName=d[1-2] NodeAddr=10.0.0.[1-2] CPUs=8 RealMemory=16000 Features=spot,arm State=CLOUD
  $ scontrol create nodename=e1 cpus=1 realmemory=100 gres=gpu:1 topology=default:leaf state=future
  $ sinfo -hN -o '%R %N %c %m %T' | sort
  burst d1 8 16000 idle~
  burst d2 8 16000 idle~
  every d1 8 16000 idle~
  every d2 8 16000 idle~
  every n1 2 1000 mixed
  main n1 2 1000 mixed
  $ scontrol show node d2 | field CPUTot NodeAddr State Partitions
  CPUTot=8
  NodeAddr=10.0.0.2
  State=IDLE+CLOUD+DYNAMIC_NORM+POWERED_DOWN
  Partitions=burst,every
  $ scontrol show topology | field Nodes
  Nodes=e1,n1
  $ scontrol -Q write config saved; grep -h MaxNodeCount saved.*
  MaxNodeCount=5

What is wrong changes nothing.

  $ for wrong in 'f[1-2] State=CLOUD' 'n1 State=CLOUD' 'rented State=CLOUD' 'f CPUs=1' 'f State=CLOUD CPUs=many' \
  >   'f State=CLOUD Topology=none:x'; do scontrol create NodeName=$wrong; done
  scontrol: error: Error creating node(s): MaxNodeCount is 5, which leaves no room
  scontrol: error: Error creating node(s): a node or a set called n1 exists already
  scontrol: error: Error creating node(s): a node or a set called rented exists already
  *a created node needs State=FUTURE or State=CLOUD* (glob)
  scontrol: error: Error creating node(s): CPUs=many: * (glob)
  scontrol: error: Error creating node(s): node f: Topology=none:x: there is no such topology
  [1]
  $ as alice scontrol create NodeName=f State=CLOUD; as alice scontrol delete NodeName=d1
  scontrol: error: Error creating node(s): Invalid user id
  delete_node NodeName=d1: Invalid user id
  [1]
  $ scontrol delete NodeName=d1,n1
  delete_node NodeName=d1,n1: node n1 is in slurm.conf, so it cannot be deleted
  [1]
  $ scontrol create reservation Reservation=r Nodes=d1 Users=bob StartTime=now+1hour Duration=5 >/dev/null
  $ scontrol delete NodeName=d1 2>&1 | grep -o 'node d1 is in reservation r'; scontrol delete Reservation=r
  node d1 is in reservation r

A host that joins takes the node of its name, or becomes one with the hardware that it finds.

  $ join e1 "$(token)"; as bob srun -Q -p every --gres=gpu:1 printenv SLURMD_NODENAME CUDA_VISIBLE_DEVICES
  e1
  0
  $ join a "$(token)" --define 'Feature=spot Weight=7'
  $ [[ $(sinfo -hn a -p burst -o '%c %w %T') == "$(nproc) 7 idle" ]] && scontrol show node a | field NodeAddr State
  NodeAddr=127.0.0.1
  State=IDLE+DYNAMIC_NORM
  $ join b "$(token)" 2>&1 | mask
  sluice: error: the controller refuses this node: MaxNodeCount is 5, which leaves no room. The daemon goes on trying; see DIR/hosts/b/log/node-b.log

Row N2: a dynamic node that is busy through a reconfigure and a restart becomes idle when its jobs end.

  $ job=$(as bob sbatch --parsable -p burst -w a --wrap 'until [ -e go ]; do sleep 0.1; done'); wait_state $job RUNNING
  $ scontrol delete NodeName=a 2>&1 | grep -o 'node a has jobs'
  node a has jobs
  $ scontrol reconfigure
  $ scontrol create PartitionName=picked Nodes=d[1-2],e1; scontrol delete NodeName=d1; wait_node b idle
  $ cluster kill controller; cluster start controller
  $ touch go; wait_state 1 COMPLETED; wait_state $job COMPLETED; wait_node a idle
  $ sinfo -h -p burst,every,picked -O PartitionName:7,NodeList:20 -e | awk '{ print $1, $2 }' | sort
  burst a,d2
  every a,b,d2,e1,n1
  picked d2,e1

A deleted node stays away until its daemon starts again. Once slurm.conf has a node, it is no longer dynamic.

  $ scontrol delete NodeName=b; eventually 'log_of b | grep "not in the configuration"'
  $ daemon down b; daemon up b; wait_node b idle
  $ echo 'NodeName=b CPUs=1 RealMemory=50' >>"$SLURM_CONF"; scontrol reconfigure
  $ scontrol show node b | field RealMemory State
  RealMemory=50
  State=IDLE
