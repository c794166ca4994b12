scontrol reboot, --reboot, and features that change on reboot.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ program mode <<'EOF'
  > if (($#)); then [[ $1 == broken ]] || echo $1 >$SLURMD_NODENAME.${0##*/}; else cat $node.${0##*/} 2>/dev/null || echo flat; fi
  > EOF
  $ cp -p $CLUSTER_DIR/mode $CLUSTER_DIR/knob
  $ install -d -m 1777 $CLUSTER_DIR/area
  $ cat >$CLUSTER_DIR/helpers.conf <<EOF
  > Feature=flat,split,broken Helper=$CLUSTER_DIR/mode
  > NodeName=n2 Feature=turbo Helper=$CLUSTER_DIR/knob Flags=rebootless
  > MutuallyExclusive=flat,split
  > AllowUserBoot=alice
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000 Features=x86
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > RebootProgram=$CLUSTER_DIR/restart
  > NodeFeaturesPlugins=node_features/helpers
  > EOF
  $ eventually '[[ $(sinfo -h -o %b) == x86,flat ]]'

A node reboots once its jobs have ended. With ASAP it takes no others meanwhile.

  $ as alice sbatch -Q -N2 --wrap 'until [ -e go ]; do sleep 0.1; done'; wait_state 1 RUNNING
  $ scontrol reboot n1; scontrol reboot ASAP n2; nodes
  n1 mixed@ reboot requested
  n2 draining@ Reboot ASAP
  $ scontrol cancel_reboot n[1-2]; nodes
  n1 mixed none
  n2 mixed none
  $ scontrol reboot asap n1; scontrol reboot nextstate=down reason=firmware n2
  $ scontrol show node n1 | field State NextState
  State=MIXED+DRAIN+REBOOT_REQUESTED
  NextState=RESUME
  $ touch go; wait_node n1 idle; wait_node n2 down; nodes
  n1 idle none
  n2 down firmware : reboot issued : reboot complete
  $ scontrol reboot nextstate=resume n2; wait_node n2 idle
  $ scontrol reboot; scontrol reboot nextstate=x n1; scontrol reboot zz; as alice scontrol reboot n1; scontrol cancel_reboot n1
  Missing node list. Specify ALL|<NodeList>
  Invalid state: x
  Valid states: DOWN, RESUME
  scontrol_reboot_nodes error: Invalid node name specified
  scontrol_reboot_nodes error: Access/permission denied
  slurm_update error: Invalid node state transition
  [1]

An administrator's job can ask for freshly booted nodes.

  $ as alice sbatch --reboot --wrap true
  sbatch: error: rebooting of nodes is only allowed for admins
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ rm restarts; srun --reboot -Q -w n1 cat restarts | mask
  n1

A job reboots only an idle node for a feature, and prefers a node that has it.

  $ sinfo -hN -o '%N %f %b'
  n1 x86,flat,split,broken x86,flat
  n2 x86,flat,split,broken,turbo x86,flat
  $ rm restarts; busy=$(as bob sbatch --parsable -w n1 --wrap 'sleep 600'); wait_state $busy RUNNING
  $ as alice srun -Q -C 'x86&split' cat restarts; scancel $busy; wait_empty
  n2 split
  $ as bob srun -Q -C split printenv SLURMD_NODENAME
  n2
  $ as alice srun -Q -C turbo cat restarts; scontrol show node n2 | field ActiveFeatures
  n2 split
  ActiveFeatures=x86,split,turbo
  $ as alice sbatch -C 'flat&split' --wrap true
  sbatch: error: the features are mutually exclusive
  sbatch: error: Batch job submission failed: Invalid feature specification
  [1]

Only AllowUserBoot's users change features, and none before --delay-boot has passed.

  $ as bob sbatch -Q -w n1 -C split --wrap true; as alice sbatch -Q -w n1 -C split --delay-boot=5 --wrap true
  $ squeue -h -o %T; scancel -t PD; cat restarts
  PENDING
  PENDING
  n2 split

A node that comes back without the feature is drained, and the job goes back to the queue.

  $ job=$(as alice sbatch --parsable -w n1 -C broken --wrap true); wait_node n1 drained; wait_state $job PENDING; nodes
  n1 drained the features broken are not active after a reboot
  n2 idle none
  $ scancel $job

FORCE does not wait for jobs. A node that does not come back goes down, though the controller restarts meanwhile.

  $ echo ResumeTimeout=4 >>$SLURM_CONF; scontrol reconfigure; touch stuck.n2
  $ job=$(as alice sbatch --parsable -w n2 --wrap 'sleep 600'); wait_state $job RUNNING
  $ rm restarts; scontrol reboot force n2; eventually 'grep n2 restarts'; cluster kill controller; cluster start controller
  $ wait_node n2 down; nodes | grep n2; squeue -h -j $job -o %T; mask <restarts
  n2 down reboot requested : reboot issued : reboot timed out
  PENDING
  n2
