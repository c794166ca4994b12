Under a stream of submissions the server restarts, and then it dies and its synchronous replica is promoted.

  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"; . "$SCENARIO_DIR/load.sh"
  $ make_host spare 10.0.0.6; server spare replica $CLUSTER_DIR/data-db; start_server spare
  $ server db stop fast; start_server db synchronous_standby_names=replica
  $ sed -i 's/@10.0.0.5/&,10.0.0.6/' step1; start_pair
  $ start_load; await_progress
  $ server db stop; start_server db synchronous_standby_names=replica; await_progress
  $ unplug db; server db stop; server spare promote; await_progress
  $ end_load
  0 refused, 0 lost, 0 run twice, 0 ids reused
