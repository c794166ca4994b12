The README and the quick start, as an ordinary user with no configuration.

  $ . "$SCENARIO_DIR/manual.sh"; fresh_cluster; "$LAUNCHER" down $CLUSTER_DIR; unset SLURM_CONF
  $ export XDG_STATE_HOME=$PWD SLUICE_SOCKET=$PWD/sluice/sluice.sock
  $ trap 'as alice sluice down -q --kill-jobs' EXIT

  $ follow_as alice running-a-cluster.md >said; as alice sluice up -q; as alice sluice wait 1; cat slurm-1.out
  hello
  $ follow_as alice README.md 'sluice web' >said 2>&1; grep -cx $(hostname) said; grep -o -e 'Submitted batch job 2' -e 'http://127.0.0.1' -e 'is down' said
  2
  Submitted batch job 2
  http://127.0.0.1
  is down

A job that this host could never hold is refused, and does not wait for ever.

  $ as alice sluice up -q; as alice timeout 20 srun -n 100000 true 2>&1 | grep -c 'Unable to allocate'
  1
