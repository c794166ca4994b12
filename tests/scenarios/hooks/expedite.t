Expedited requeue. Any other requeue here would wait for two minutes.

  $ install -m 755 /dev/stdin $CLUSTER_DIR/hook <<'EOF'
  > #!/bin/bash
  > cd ${0%/*}/area; name=${0##*/}
  > echo "$name${SLURMD_NODENAME:+ $SLURMD_NODENAME}" >>log.$SLURM_JOB_ID
  > while [[ -e stall.$name || -e stall.$name.$SLURMD_NODENAME ]]; do /bin/sleep 0.1; done
  > ! /bin/rm fail.$name 2>/dev/null
  > EOF
  $ for name in prolog epilog prolog-ctl epilog-ctl; do cp $CLUSTER_DIR/hook $CLUSTER_DIR/$name; done
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > Epilog=epilog
  > SlurmctldParameters=enable_expedited_requeue
  > EOF

Q1: a job that exits 0 is not requeued.

  $ as alice sbatch -Q --requeue=expedite --wait --wrap true; scontrol show job 1 | field JobState Restarts
  JobState=COMPLETED
  Restarts=0

Q1: a failed one is eligible at once, ahead of a job of higher priority. Q2: not before every node's Epilog has ended.

  $ touch stall.epilog.n2
  $ as alice sbatch -Q -N3 --requeue=expedite --wrap 'echo 2 >>runs; [ -n "$SLURM_RESTART_COUNT" ]'
  $ wait_state 2 COMPLETING; sbatch -Q -N3 --priority=4000000000 --wrap "echo 3 >>runs"
  $ eventually '[[ $(squeue -h -j 2 -o %N) == n2 ]]'; cat runs
  2
  $ rm stall.epilog.n2; wait_empty; xargs <runs; sacct -nPXD -j 2 -o state,exitcode
  2 2 3
  REQUEUED|1:0
  COMPLETED|0:0

One whose Epilog fails waits for nodes as EXPEDITING. One that fails again on sound nodes is held.

  $ touch fail.epilog; as alice sbatch -Q -w n1 --requeue=expedite --wrap false
  $ wait_state 4 EXPEDITING; squeue -h -o '%t %Q'; scontrol update NodeName=n1 State=RESUME
  EX 4294967293
  $ wait_reason 4 'job requeued in held state'; scontrol show job 4 | field Restarts; scancel 4
  Restarts=2

Q2: nor does a plain requeue start before its Epilog has ended.

  $ sed -i '$a SchedulerParameters=requeue_delay=0' $SLURM_CONF; scontrol reconfigure; touch stall.epilog.n2
  $ as alice sbatch -Q -w n2 --wrap 'echo run >>again; [ -n "$SLURM_RESTART_COUNT" ] || sleep 600'
  $ eventually 'test -s again'; scontrol requeue 5; eventually 'test -s log.5'; squeue -h -o %T; xargs <again
  COMPLETING
  run
  $ rm stall.epilog.n2; wait_state 5 COMPLETED; xargs <again
  run run
