Prologs and epilogs: their order, what they are told, and what becomes of those that misbehave.

  $ mkdir $CLUSTER_DIR/prolog.d $CLUSTER_DIR/prolog.d/folder
  $ for name in prolog.d/{1,B,a} last; do
  >   printf '#!/bin/sh\necho %s $SLURMD_NODENAME >>%s/area/log.$SLURM_JOB_ID\n' $name $CLUSTER_DIR | install -m 755 /dev/stdin $CLUSTER_DIR/$name
  > done
  $ install -m 755 /dev/stdin $CLUSTER_DIR/moody <<'EOF'
  > #!/bin/bash
  > cd ${0%/*}/area
  > /usr/bin/env >$SLURM_SCRIPT_CONTEXT.$SLURMD_NODENAME
  > case $SLURM_JOB_NAME.$SLURM_SCRIPT_CONTEXT in
  >   litter.*) (/bin/true & exec /usr/bin/timeout 60 /bin/sh -c 'until [ -e swept ]; do /bin/sleep 0.2; done') & ;;
  >   hang.prolog*) /bin/sleep 600 & echo $! >sleeper; wait ;;
  >   flood.prolog*) /usr/bin/yes ;;
  >   crash.epilog*) kill -SEGV $$ ;;
  >   refuse.prolog*) exit 1 ;;
  > esac
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > Prolog=prolog.d/*
  > Prolog=$CLUSTER_DIR/none.d/*
  > Prolog=last
  > Prolog=moody
  > Epilog=moody
  > PrologTimeout=3
  > SchedulerParameters=requeue_delay=0
  > EOF

Lines run in their order, and a pattern's matches in reverse. A node that gets no step runs no Prolog.

  $ as alice sbatch -Q -N2 -n3 --wait --wrap 'srun -N1 -n1 -w n1 sh -c "exit 2"; exit 3'; cat log.1
  prolog.d/a n1
  prolog.d/B n1
  prolog.d/1 n1
  last n1
  $ grep -E '^SLURM_JOB_(NUM_NODES|CPUS_PER_NODE|EXIT_CODE2|DERIVED_EC|STDOUT)=' epilog_slurmd.n2 | sort | mask
  SLURM_JOB_CPUS_PER_NODE=2,1
  SLURM_JOB_DERIVED_EC=512
  SLURM_JOB_EXIT_CODE2=3:0
  SLURM_JOB_NUM_NODES=2
  SLURM_JOB_STDOUT=DIR/area/slurm-1.out
  $ as alice salloc -Q true; wait_empty; test -e log.2
  [1]

H4: a background child, which holds the script's output open, and a defunct one delay nothing.

  $ as alice sbatch -Q -J litter --wrap true; wait_state 3 COMPLETED 20; touch swept

A job cannot fail its Prolog with a value that no environment has room for.

  $ as alice sbatch -Q -J $(printf 'x%.0s' {1..4000}) -o $(printf '%%x%.0s' {1..100}) --wrap true; wait_state 4 FAILED
  $ sinfo -h -o %T; grep -c SLURM_JOB_STDOUT prolog_slurmd.n1
  idle
  0
  [1]

A script that hangs, floods or crashes costs its node, and is named.

  $ as alice sbatch -Q -J hang -w n1 --wrap 'touch ran'
  $ as alice sbatch -Q -J flood -w n2 --no-requeue --wrap 'touch ran'
  $ as alice sbatch -Q -J crash -w n3 --wrap true
  $ wait_state 6 FAILED; wait_state 7 COMPLETED; wait_reason 5 'launch failed requeued held'
  $ sinfo -hN -t drain -o '%N %E' | mask
  n1 Prolog error: DIR/moody timed out after 3 s
  n2 Prolog error: DIR/moody wrote more than 16 MiB
  n3 Epilog error: DIR/moody was killed by signal 11
  $ scontrol show job 5 | grep SystemComment | mask
     SystemComment=Prolog on n1: DIR/moody timed out after 3 s
  $ eventually "! grep -s '^State:.S' /proc/$(cat sleeper)/status"; test -e ran
  [1]

An interactive job is cancelled, and is told why.

  $ as alice srun -Q -J refuse -w n4 touch ran 2>&1 | grep -o 'Prolog on.*' | mask
  Prolog on n4: DIR/moody exited with status 1
  $ wait_state 8 CANCELLED; test -e ran
  [1]
