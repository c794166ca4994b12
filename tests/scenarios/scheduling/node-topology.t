A node's Topology is its whole membership, and scontrol changes it until the next reconfigure.

  $ cat >$CLUSTER_DIR/topology.yaml <<EOF
  > - topology: racks
  >   block:
  >     block_sizes: [2, 4]
  >     blocks: [{block: b1, nodes: "n[1-2]"}, {block: b2, nodes: "n[3-4]"}]
  > - topology: net
  >   tree:
  >     switches: [{switch: top, children: "s[1-2]"}, {switch: s1, nodes: "n[1-2]"}, {switch: s2, nodes: "n[3-4]"}]
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=net Nodes=ALL Topology=net
  > EOF
  $ job() { sbatch --parsable -o /dev/null -t 10 "$@" --wrap 'sleep 600'; }
  $ units() { scontrol show topology $1 | sed -E 's/^[A-Za-z]+=([^ ]*) .*Nodes=([^ ]*).*/\1=\2/' | xargs; }
  $ wait_state $(job -w n1),$(job -w n3) RUNNING

sluice why says when it is the place of the free nodes that keeps a job waiting.

  $ hint() { local id; id=$(job "$@"); sluice why $id | grep -E 'nodes with room|^With no'; scancel $id; }
  $ hint -N2; hint -N2 --segment=2; hint --exclusive=topo; hint -p net -N2 --switches=1; hint -p net -N2 --contiguous
    The nodes with room cannot hold all of it, or are too far apart in the topology.
    The nodes with room do not make up segments that each lie in one block.
    The nodes with room are beside other jobs, which --exclusive=topo forbids.
  With no --exclusive it would start now.
    The nodes with room cannot hold all of it under as few switches as --switches asks for.
  With no --switches it would start now.
    The nodes with room are not the neighbours that --contiguous asks for.
  With no --contiguous it would start now.
  $ close=$(job -p net -N2 --switches=1); wait_reason $close Resources
  $ scontrol update JobId=$close wait-for-switch=0; wait_state $close RUNNING; scancel $close

A move starts the job that waited for it, and outlasts a restart.

  $ pair=$(job -N2); wait_reason $pair Resources
  $ scontrol update NodeName=n4 Topology=racks:b1,net:top:s3; wait_state $pair RUNNING; squeue -h -j $pair -o %N
  n[2,4]
  $ scontrol update NodeName=n3 Topology=racks:b2; cluster kill controller; cluster start controller
  $ units racks; units net; scontrol show node n4 | field Topology
  b1=n[1-2,4] b2=n3
  top=n[1-2,4] s1=n[1-2] s2= s3=n4
  Topology=racks:b1,net:top:s3
  $ scontrol update NodeName=n1 Topology=ring:r1; scontrol update NodeName=n1 Topology=net:top; units net
  node n1: Topology=ring:r1: there is no such topology
  a node's Topology gives switch top both nodes and switches
  top=n[1-2,4] s1=n[1-2] s2= s3=n4
  $ scontrol reconfigure; units racks
  b1=n[1-2] b2=n[3-4]
