A job whose launch keeps failing is held once it has been requeued MaxBatchRequeue times.

  $ printf '#!/bin/sh\ntest -e %s/area/mended\n' $CLUSTER_DIR >$CLUSTER_DIR/prolog; chmod +x $CLUSTER_DIR/prolog
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > Prolog=prolog
  > MaxBatchRequeue=2
  > SchedulerParameters=requeue_delay=0,nohold_on_prolog_fail
  > EOF
  $ as alice sbatch -Q --wrap true; wait_reason 1 JobHeldAdmin; scontrol show job 1 | field Restarts; sinfo -h -t idle -o '%t %D' | sort
  Restarts=3
  drain 3
  idle 1
  $ touch mended; scontrol release 1; wait_state 1 COMPLETED
