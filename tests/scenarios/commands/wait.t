sluice wait blocks until jobs have ended, and exits with their result.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q --wrap 'sleep 0.3; touch done'; sluice wait 1; ls done
  done
  $ sbatch -Q --wrap 'exit 3'; sbatch -Q --wrap 'kill -TERM $$'; sluice wait 1 2; echo $?; sluice wait 1,2,3; echo $?
  3
  143
  $ sbatch -Q -H --wrap true; scancel 4; sluice wait 4
  [1]
  $ id=$(sbatch --parsable -a 0-5 --wrap 'exit $SLURM_ARRAY_TASK_ID'); sluice wait "${id}_[0-2]"; echo $?; sluice wait $id; echo $?
  2
  5

It waits out a restart of the controller, and shows progress only on a terminal.

  $ id=$(sbatch --parsable -H -a 1-2 --wrap true)
  $ sluice wait $id >plain 2>&1 & plain=$!
  $ script -qefc "sluice wait $id" shown >/dev/null </dev/null & shown=$!
  $ eventually 'grep "2 of 2 still to finish" shown'; cluster kill controller; cluster start controller; scontrol release $id
  $ wait $plain && wait $shown && cat plain

  $ sluice wait 999; sluice wait; sluice wait 1.0; sluice wait x
  sluice: error: Invalid job id specified: 999
  sluice: error: name the jobs to wait for
  sluice: error: 1.0 is a step; name its job
  sluice: error: Invalid job id specified: x
  [1]
