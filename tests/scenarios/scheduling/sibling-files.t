topology.yaml and gres.conf are read as people write them, or their fault is named.

  $ cat >$CLUSTER_DIR/topology.yaml <<EOF
  > - {topology: anywhere, flat: true}
  > - Topology: net
  >   cluster_default: yes
  >   flat: false
  >   Tree:
  >     switches:
  >       - {switch: top, children: [s1]}
  >       - {switch: s1, nodes: [n1, "n[2-3]"]}
  > EOF
  $ cluster_up <<EOF
  > GresTypes=gpu
  > NodeName=n[1-3] CPUs=1 RealMemory=100 Gres=gpu:2
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ scontrol show topology
  SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=s1
  SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n[1-3]
  $ printf 'Name=%s\n' 'gpu File=/dev/nvidia0' 'gpu File=/dev/nvidia0 Count=2' 'gpus File=/dev/nvidia1' >$CLUSTER_DIR/gres.conf
  $ sluice check $SLURM_CONF | grep gres.conf: | mask
  DIR/gres.conf:1: warning: node n1: /dev/nvidia0 is named twice, and counts once
  DIR/gres.conf:1: warning: node n1: slurm.conf gives 2 of gpu, but there are only 1; the node gets those
  DIR/gres.conf:2: warning: Count=2 disagrees with the number of files, 1, and is not used
  DIR/gres.conf:3: warning: gpus is not among GresTypes, so the line is not used

Changed counts take effect at a reconfigure and at a restart, with a job that holds what has gone.

  $ job=$(sbatch --parsable -o /dev/null -w n1 --gres=gpu:2 --wrap 'sleep 600'); wait_state $job RUNNING
  $ scontrol reconfigure; sinfo -h -o %G; scontrol reconfigure; cluster kill controller; cluster start controller
  gpu:1
  $ rm $CLUSTER_DIR/gres.conf; cluster kill controller; cluster start controller; sinfo -h -o %G; squeue -h -o %T
  gpu:2
  RUNNING

A bad file changes nothing.

  $ sed -i 's/default: yes/default: maybe/' $CLUSTER_DIR/topology.yaml; sed -i s/gpu:2/gpu:4/ $SLURM_CONF
  $ scontrol reconfigure 2>&1 | mask; sinfo -h -o %G
  slurm_reconfigure error: DIR/topology.yaml:3: cluster_default must be true or false
  gpu:2
