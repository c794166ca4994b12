Checks before and after a job, and checks that misbehave.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ program note <<'EOF'
  > echo "$SLUICE_CHECK $SLUICE_CHECK_WHEN $node $SLURM_JOB_ID $SLURM_JOB_USER $1 $SITE" >>notes
  > EOF
  $ program moody <<'EOF'
  > source mood.$node 2>/dev/null || true
  > EOF
  $ cat >$CLUSTER_DIR/health.conf <<EOF
  > CheckName=probe Program=$CLUSTER_DIR/probe When=before Interval=1
  > checkname=Note Program=$CLUSTER_DIR/note When=before,after Arguments=word Environment=SITE=here
  > CheckName=gpu-busy Program=$CLUSTER_DIR/note
  > CheckName=moody Program=$CLUSTER_DIR/moody When=never Timeout=2 Interval=3600
  > CheckName=mild Program=$CLUSTER_DIR/probe When=never OnFailure=comment Interval=1
  > EOF
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > NodeName=n[2-3] CPUs=2 RealMemory=1000 Weight=9 Gres=gpu:1
  > GresTypes=gpu
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SchedulerParameters=requeue_delay=0
  > EOF

A site's program takes the place of a shipped script, and keeps its occasions: this one skips jobs without GPUs.

  $ as alice srun -w n2 true; wait_empty; as bob srun -w n3 --gres=gpu:1 true; wait_empty; mask <notes
  note before n2 1 alice word here
  note after n2 1 alice word here
  note before n3 2 bob word here
  gpu-busy before n3 2 bob
  note after n3 2 bob word here

A job never starts on a node that fails. The check then runs by the clock, until it can lift its hold.

  $ echo dirty >soft.n1
  $ as alice sbatch -Q -x n3 --wrap 'echo $SLURMD_NODENAME $SLURM_RESTART_COUNT >ran'; wait_state 3 COMPLETED; cat ran; nodes
  n2 1
  n1 drained probe: dirty
  n2 idle none
  n3 idle none
  $ sluice health run mild n1; eventually 'scontrol show node n1 | grep "Comment=mild: dirty"'
  $ rm soft.n1; wait_node n1 idle; eventually '! scontrol show node n1 | grep Comment='

A check that fails on too many nodes is taken for broken, and neither drains another nor stops a job.

  $ echo bug | tee soft.n1 soft.n2 >soft.n3
  $ as alice sbatch -Q --wrap true; wait_state 4 COMPLETED
  $ sluice health | grep -c 'check:probe'; sluice health | awk '$1 == "probe" { print $NF }'
  2
  broken
  $ rm soft.*; eventually '[[ $(sinfo -h -o %T) == idle ]]'

One that hangs, crashes or floods costs its node. One that cannot judge costs nothing.

  $ echo 'sleep 600' >mood.n1; echo 'echo no tool; exit 99' >mood.n2; echo yes >mood.n3
  $ sluice health run moody; wait_node n1 drained; wait_node n3 drained; wait_story n2 'no tool'
  $ nodes | mask | sed '/n3/s/timed out.*/wrote more than 16 MiB/'
  n1 drained moody: DIR/moody timed out after 2 s
  n2 idle none
  n3 drained moody: DIR/moody wrote more than 16 MiB
  $ scontrol update NodeName=n1,n3 State=RESUME; rm mood.*; echo 'kill -SEGV $$' >mood.n2
  $ sluice health run moody n1,n3; eventually 'sluice health | grep "^moody.* 3  *2  *0 "'
  $ sluice health run moody n2; wait_node n2 drained; nodes | mask | grep n2
  n2 drained moody: DIR/moody was killed by signal 11

A check that is taken out of the file takes its holds with it. A faulty file changes nothing.

  $ sed -i /moody/d $CLUSTER_DIR/health.conf; scontrol reconfigure; wait_node n2 idle
  $ cat >$CLUSTER_DIR/health.conf <<EOF
  > CheckName=unknown
  > CheckName=disk-full Gate=yes Platforms=many MaxFailing=200%
  > CheckName=gpu-burn-in After=network-burn-in When=before
  > CheckName=network-burn-in After=gpu-burn-in
  > Cause=gpu Cure=reboot
  > Cause=disk Cure=pray
  > EOF
  $ sluice check $SLURM_CONF 2>&1 | grep -o 'health.conf.*'
  health.conf:1: error: no check called unknown is shipped, so it needs Program with a full path
  health.conf:2: error: MaxFailing=200%: expected a number of nodes, such as 4 or 10%
  health.conf:2: error: Gate is only for active checks
  health.conf:2: error: Platforms: expected 8xH100, 4xGPU or CPU, not many
  health.conf:3: error: an active check runs on join, on boot or by its Schedule
  health.conf:3: error: After must name other active checks, and not in a circle
  health.conf:5: error: Cure=reboot needs RebootProgram in slurm.conf
  health.conf:6: error: Cure: expected a list of drain, check, reboot, replace and return
  $ scontrol reconfigure 2>/dev/null; sluice health | grep -c passive
  4
