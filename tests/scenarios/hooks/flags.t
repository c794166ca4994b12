PrologFlags.

  $ install -m 755 /dev/stdin $CLUSTER_DIR/hook <<'EOF'
  > #!/bin/bash
  > cd ${0%/*}/area; name=${0##*/}
  > echo "$name${SLURMD_NODENAME:+ $SLURMD_NODENAME}" >>log.$SLURM_JOB_ID
  > while [[ -e stall.$name || -e stall.$name.$SLURMD_NODENAME ]]; do /bin/sleep 0.1; done
  > ! /bin/rm fail.$name 2>/dev/null
  > EOF
  $ for name in prolog epilog prolog-ctl epilog-ctl; do cp $CLUSTER_DIR/hook $CLUSTER_DIR/$name; done
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > Prolog=prolog
  > PrologFlags=Contain,DeferBatch,ForceRequeueOnFail
  > EOF
  $ flags() { sed -i "s/^PrologFlags=.*/PrologFlags=$1/" $SLURM_CONF; scontrol reconfigure; }

salloc and a batch script wait for every node's Prolog, and the job has an extern step.

  $ touch stall.prolog.n2; as alice salloc -Q -N2 touch ran.1 &
  $ eventually '[[ $(wc -l <log.1) == 2 ]]'; as alice sbatch -Q -N2 --wrap 'touch ran.2'
  $ eventually '[[ $(wc -l <log.2) == 2 ]]'; squeue -h -S i -o '%i %T %r'; squeue -h -s -j 1 -o '%i %N'; compgen -G 'ran.*'
  1 RUNNING Prolog
  2 RUNNING Prolog
  1.extern n[1-2]
  [1]
  $ rm stall.prolog.n2; wait; wait_empty; ls ran.*; sacct -nP -j 2 -o jobid,state,nnodes
  ran.1
  ran.2
  2|COMPLETED|2
  2.batch|COMPLETED|1
  2.extern|COMPLETED|2

ForceRequeueOnFail outweighs --no-requeue.

  $ touch fail.prolog; as alice sbatch -Q --no-requeue -w n1 --wrap true; wait_reason 3 'launch failed requeued held'
  $ scancel 3; scontrol update NodeName=n1 State=RESUME

With NoHold only steps wait, and with Serial one script runs at a time.

  $ flags NoHold,Serial; touch stall.prolog
  $ as alice salloc -Q --no-shell -w n1; as alice salloc -Q --no-shell -w n1
  $ eventually 'test -s log.4'; as alice srun --jobid=5 echo step >out & sleep 0.3; cat out; test -e log.5
  [1]
  $ rm stall.prolog; wait; cat log.5 out; scancel 4 5
  prolog n1
  step

  $ flags NoHold,Contain 2>&1 | grep -o 'NoHold cannot.*'
  NoHold cannot go with Contain, RunInJob or X11
