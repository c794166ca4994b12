The other HealthCheck keys of slurm.conf: where and when the program runs, and for how long.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ program check <<'EOF'
  > [[ ! -e hang.$node ]] || exec sleep 600
  > echo $SLUICE_CHECK_WHEN >>ran.$node
  > EOF
  $ install -d -m 1777 $CLUSTER_DIR/area
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > RebootProgram=$CLUSTER_DIR/restart
  > HealthCheckProgram=$CLUSTER_DIR/check
  > HealthCheckNodeState=START_ONLY
  > HealthCheckInterval=1
  > EOF
  $ state_is() { sed -i "s/^HealthCheckNodeState=.*/HealthCheckNodeState=$1/" $SLURM_CONF; scontrol reconfigure; }

No job starts before the first run has ended. START_ONLY runs it at each start of the daemon, and REBOOT_ONLY only
after a reboot. A start is known by its time, to the second.

  $ srun -Q -N3 true; grep . ran.*
  ran.n1:start
  ran.n2:start
  ran.n3:start
  $ restart() { cluster kill $1; sleep 1; cluster start $1; }
  $ rm ran.*; restart n1; srun -Q -N3 true; grep -H . ran.*
  ran.n1:start
  $ rm ran.*; state_is REBOOT_ONLY; restart n1
  $ scontrol reboot n2; wait_story n2 'reboot complete'; srun -Q -N3 true; grep -H . ran.*
  ran.n2:start

It passes over nodes in other states.

  $ as alice salloc -Q --no-shell -w n1 -n2; as alice salloc -Q --no-shell -w n2 -n1
  $ rm ran.*; state_is ALLOC,IDLE,CYCLE
  $ eventually '(($(wc -l <ran.n1) > 1 && $(wc -l <ran.n3) > 1))'; ls ran.*
  ran.n1
  ran.n3

One that hangs is ended and named, but drains nothing.

  $ touch hang.n3; echo HealthCheckTimeout=1 >>$SLURM_CONF; scontrol reconfigure
  $ wait_story n3 'check timed out after 1 s'; nodes
  n1 allocated none
  n2 mixed none
  n3 idle none
