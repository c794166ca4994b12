A node breaks under a running job. The job finishes elsewhere and the node comes back, with no person involved.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ cat >$CLUSTER_DIR/health.conf <<EOF
  > CheckName=probe Program=$CLUSTER_DIR/probe Interval=1 Cause=gpu
  > Cause=gpu Cure=reboot,replace Jobs=requeue Wait=0
  > ReplaceProgram=$CLUSTER_DIR/restart
  > EOF
  $ SLUICE_MACHINE=first cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > NodeName=n2 CPUs=2 RealMemory=1000 Weight=9
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > RebootProgram=$CLUSTER_DIR/restart
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ echo first | tee machine.n1 >machine.n2
  $ eventually 'sluice health | grep "^probe  *passive  *1s  *2  *2 "'
  $ as alice sbatch -Q --wrap 'echo $SLURMD_NODENAME >>ran; [ $SLURMD_NODENAME = n2 ] || sleep 600'
  $ eventually 'grep n1 ran'; echo 'fell off the bus' >soft.n1
  $ wait_state 1 COMPLETED; cat ran
  n1
  n2
  $ wait_story n1 worked; nodes
  n1 idle none
  n2 idle none
  $ story n1
  check probe: failed: fell off the bus
  held by check:probe: probe: fell off the bus
  trying the cure reboot for gpu
  reboot requested by a cure
  reboot issued
  reboot complete
  check probe: passed
  the hold of check:probe was lifted
  the cure reboot worked
  $ as bob srun -w n1 echo back
  back

The fault comes back on that machine, so the next cure is tried. A restart of the controller loses nothing of that.

  $ cluster kill controller; echo 'burnt' >hard.n1; cluster start controller
  $ wait_story n1 'replace worked'; story n1 | tail -n +10 | sed 's/new[0-9]*/NEW/'
  check probe: failed: burnt
  held by check:probe: probe: burnt
  the fault gpu is back on this machine
  trying the cure replace for gpu
  machine NEW took the place of first
  the hold of check:probe was lifted
  the cure replace worked

A drain by hand gets the cure that its reason names. Any other keeps healing away.

  $ scontrol update NodeName=n2 State=DRAIN Reason='[gpu] seen by a person'
  $ wait_story n2 'reboot worked'; nodes
  n1 idle none
  n2 idle none
  $ scontrol update NodeName=n1 State=DRAIN Reason='mine'; echo 'again' >soft.n1
  $ wait_story n1 'Outlook: the cure reboot waits'; sluice health | mask
  CHECK  TYPE     WHEN  NODES  PASSED  FAILED  ERRORS  CONDITION
  probe  passive  1s    2      1       1       0       failing
  
  NODE  STATE    HOLD         CAUSE  CURE            REASON
  n1    drained  admin        admin  -               mine
  n1    drained  check:probe  gpu    reboot/waiting  probe: again
  
  Healing 0 of at most 1 at a time.
  $ sluice why n1 | mask | sed '/^History/,$d; s/new[0-9]*/NEW/'
  Node n1 is drained: mine.
  Outlook: the cure reboot waits: an administrator has taken the node out.
  Machine: NEW
  Holds:
    TIME  admin        cause admin  mine
    TIME  check:probe  cause gpu    probe: again
  Checks:
    TIME  probe  failed  again

REST and the metrics tell the same.

  $ source $SCENARIO_DIR/../monitoring/http.sh; get bob 'sluice/v1/health?nodes=n1'
  200
  $ jq -c '.checks[0].condition, (.nodes[] | [.holds[].owner], .healing.stage, .history[0].kind)' reply
  "failing"
  ["admin","check:probe"]
  "waiting"
  "check"
  $ series - metrics 'sluice_(check_nodes.*failed..|node_hold_.*|node_cure.*)' | sed '/seconds/s/ [0-9]*$//'
  sluice_check_nodes{check="probe",outcome="failed"} 1
  sluice_node_hold_seconds{node="n1",owner="admin",cause="admin"}
  sluice_node_hold_seconds{node="n1",owner="check:probe",cause="gpu"}
  sluice_node_cure_info{node="n1",cure="reboot",stage="waiting"} 1
  sluice_node_cures_total{node="n1"} 2
  sluice_node_cures_total{node="n2"} 1
  sluice_node_cures_worked_total{node="n1"} 2
  sluice_node_cures_worked_total{node="n2"} 1

The check lifts only its own hold.

  $ rm soft.n1; eventually '! sluice health | grep check:probe'; nodes
  n1 drained mine
  n2 idle none
  $ as alice sluice health lift n1
  sluice: error: Access/permission denied
  [1]
  $ sluice health hold n1 --owner operator --reason cordoned; sluice health lift n1; nodes
  n1 drained cordoned
  n2 idle none
  $ sluice health lift n1 --owner operator; sluice health lift n1 --owner operator
  sluice: error: * holds none of those nodes* (glob)
  [1]
