A check may delete a user's files after that user's last job, so no other job of theirs may have begun, or still be ending.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ program sweep <<'EOF'
  > [[ $SLURM_JOB_USER == alice ]] || exit 77
  > echo "after $SLURM_JOB_ID: $SLUICE_USER_JOBS left" >>notes
  > while [[ -e slow.$SLURM_JOB_ID ]]; do sleep 0.1; done
  > EOF
  $ echo "CheckName=sweep Program=$CLUSTER_DIR/sweep When=after OnFailure=none" >$CLUSTER_DIR/health.conf
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=3 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=120
  > EOF
  $ install -m 666 /dev/null notes

A job that has been cancelled, and is saving its work, still counts.

  $ as alice sbatch -Q --wrap 'trap "touch saving" TERM; touch begun; until [ -e saved ]; do sleep 0.1; done'
  $ eventually 'test -e begun'; scancel 1; eventually 'test -e saving'
  $ as alice sbatch -Q --wrap true; wait_state 2 COMPLETED; eventually 'grep "after 2" notes'; cat notes
  after 2: 1 left

The user's next job waits for the check that was told that none is left. Other users' jobs do not.

  $ touch slow.1 saved; eventually 'grep "after 1" notes'
  $ as alice sbatch -Q --wrap 'echo 3 runs >>notes'; as bob sbatch -Q --wait --wrap 'echo 4 runs >>notes'
  $ echo swept >>notes; rm slow.1; wait_empty; cat notes
  after 2: 1 left
  after 1: 0 left
  4 runs
  swept
  3 runs
  after 3: 0 left
