The hooks of srun, of tasks and of reservations.

  $ install -m 755 /dev/stdin $CLUSTER_DIR/site <<'EOF'
  > #!/bin/sh
  > echo ${0##*/} $SLURM_SCRIPT_CONTEXT $(id -un) "$@" >>$AREA/log
  > [ "$1" != forbidden ]
  > EOF
  $ sed -i "s#\$AREA#$CLUSTER_DIR/area#" $CLUSTER_DIR/site
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SrunProlog=$CLUSTER_DIR/site
  > SrunEpilog=$CLUSTER_DIR/site
  > TaskEpilog=site
  > ResvProlog=$CLUSTER_DIR/site
  > ResvEpilog=$CLUSTER_DIR/site
  > PrologEpilogTimeout=3
  > EOF
  $ install -m 666 /dev/null log; show() { cat log; : >log; }
  $ as alice sbatch -Q --wait --wrap 'srun true x'; show
  site prolog_srun alice true x
  site epilog_task alice
  site epilog_srun alice true x
  site epilog_task alice

The options replace the site's srun scripts, and a failed prolog is the end of the step.

  $ as alice srun --prolog=none --epilog=none true; show
  site epilog_task alice
  $ as alice srun forbidden 2>&1 | mask; wait_state 3 FAILED; show
  srun: error: srun prolog DIR/site exited with status 1
  site prolog_srun alice forbidden

H5: a user's task hooks are opened and run with that user's rights alone.

  $ install -d -m 700 -o alice private; install -m 700 -o alice ../site private/mine; install -m 700 ../site roots
  $ export SLURM_PROLOG=none SLURM_EPILOG=none
  $ as alice srun --task-prolog=private/mine --task-epilog=private/mine true; show
  mine prolog_task alice
  mine epilog_task alice
  site epilog_task alice
  $ as alice srun --task-prolog=./roots touch ran 2>&1 | grep TaskProlog; test -e ran
  slurmstepd: error: TaskProlog failed: ./roots cannot be run: Permission denied
  [1]
  $ printf '#!/bin/sh\nsleep 600\n' >slow; chmod +x slow; as alice srun --task-prolog=./slow true 2>&1 | grep TaskProlog
  slurmstepd: error: TaskProlog failed: ./slow timed out after 3 s

ResvProlog runs once, though the controller restarts. ResvEpilog does not run for a deleted reservation.

  $ wait_empty; : >log; scontrol create reservation ReservationName=kept StartTime=now Duration=60 Users=alice Nodes=n1 Flags=OVERLAP
  Reservation created: kept
  $ eventually 'grep kept log'; cluster kill controller; cluster start controller; scontrol delete Reservation=kept
  $ scontrol create reservation ReservationName=brief StartTime=now EndTime=now+2 Users=alice Nodes=n1 >/dev/null
  $ eventually '[[ $(grep -c brief log) == 2 ]]'; cat log
  site root kept
  site root brief
  site root brief
