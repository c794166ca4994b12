Triggers outlast a restart, and run as their owners.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > SlurmctldParameters=allow_user_triggers
  > EOF
  $ printf '#!/bin/sh\necho $(id -un) "$@" >>%s/events\n' $PWD | install -m 755 /dev/stdin tell; install -m 666 /dev/null events
  $ events() { eventually "[[ \$(wc -l <events) == $1 ]]"; sort events; : >events; }
  $ as alice sbatch -Q -w n1 -t 5 --no-requeue --wrap 'sleep 600'; wait_state 1 RUNNING
  $ as alice strigger --set --jobid=1 --time --offset=-300 -p "$PWD/tell soon"
  $ strigger --set --node=n3 --idle -p "$PWD/tell idle"; events 2
  alice soon 1
  root idle n3
  $ as alice strigger --set --jobid=1 --down -p "$PWD/tell lost"
  $ as alice strigger --set --jobid=1 --fini -p "$PWD/tell fini"
  $ strigger --set --draining -p "$PWD/tell draining"; strigger --set --resume -p "$PWD/tell resumed"
  $ strigger --set --down --flags=PERM -p "$PWD/tell down"; strigger --set -A -p "$PWD/tell back"
  $ cluster kill controller; cluster start controller; events 1
  root back
  $ scontrol update NodeName=n[1-2] State=DRAIN Reason=test; events 1
  root draining n1
  $ scontrol update NodeName=n[1-2] State=DOWN Reason=test; events 3
  alice fini 1
  alice lost 1
  root down n[1-2]
  $ scontrol update NodeName=n2 State=RESUME; events 1
  root resumed n2
  $ strigger --get -N | mask
        7 node            * down                                     0 root     PERM  DIR/area/tell down

Refusals

  $ strigger --set --down --flags=PERM -p "$PWD/tell down"
  slurm_set_trigger: Duplicate event trigger
  [1]
  $ as alice sbatch -Q -H --wrap true; as bob strigger --set --jobid=2 --fini -p $PWD/tell
  slurm_set_trigger: Access/permission denied
  [1]
  $ strigger --set --node=n9 --down -p $PWD/tell
  slurm_set_trigger: Invalid node name specified
  [1]
  $ strigger --clear --user=root; strigger --clear -Q --id=7; strigger --clear --id=7
  slurm_clear_trigger: No such process
  [1]
