A job stops waiting for its switches when its time for that is up.

  $ cat >$CLUSTER_DIR/topology.yaml <<EOF
  > - topology: net
  >   tree:
  >     switches:
  >       - {switch: top, children: "s[1-2]"}
  >       - {switch: s1, nodes: "n[1-2]"}
  >       - {switch: s2, nodes: "n[3-4]"}
  > - topology: racks
  >   block:
  >     blocks:
  >       - {block: all, nodes: "n[1-4]"}
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=racks Nodes=ALL Topology=racks
  > EOF
  $ job() { sbatch --parsable -o /dev/null "$@" --wrap 'sleep 600'; }
  $ a=$(job -w n1); b=$(job -w n3); wait_state $a,$b RUNNING
  $ patient=$(job -N2 --switches=1@5:00); wait_reason $patient Resources
  $ scontrol update JobId=$patient Switches=1@0:02; wait_state $patient RUNNING; squeue -h -j $patient -o %N; scancel $patient
  n[2,4]

Each partition has its own topology.

  $ sbatch -Q --wait -o out -p racks -w n2 --wrap 'echo $SLURM_TOPOLOGY_ADDR $SLURM_TOPOLOGY_ADDR_PATTERN'; cat out
  all.n2 block.node
  $ scontrol show topology racks; scontrol show topology node=n3 | cut -d' ' -f1
  BlockName=all BlockIndex=0 Nodes=n[1-4] BlockSize=4
  SwitchName=top
  SwitchName=s2
  $ scontrol update PartitionName=racks Topology=mesh 2>&1 | grep -c 'there is no topology mesh'
  1
