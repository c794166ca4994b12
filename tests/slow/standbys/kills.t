Controllers, the node daemon and the database are killed at seeded moments under load. SLUICE_KILLS is how often, and
SLUICE_SEED the seed. A kill takes about two seconds, so give run-scenarios a --timeout to match.

  $ kills=${SLUICE_KILLS:-20}; host_seconds=$((600 + 20 * kills))
  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"; . "$SCENARIO_DIR/load.sh"; start_pair MinJobAge=2
  $ revive() { on $1 sluice up -q; }
  $ kill_leader() { local host=$(leader a); signal ${host:-a} KILL; sleep 0.$1; revive ${host:-a}; }
  $ kill_standby() { signal b KILL; revive b; }
  $ kill_both() { signal a KILL; signal b KILL; sleep 0.1; revive b; revive a; }
  $ kill_node() { on n1 sluiced kill node n1; revive n1; }
  $ kill_backends() { on db kill -KILL $(server db sql "SELECT pid FROM pg_stat_activity WHERE usename = 'sluice' LIMIT 1"); }
  $ kill_server() { server db stop; start_server db; }
  $ victims=(leader leader leader leader standby both node node backends server)
  $ start_load; RANDOM=${SLUICE_SEED:-1}
  $ for ((count = 0; count < kills; ++count)); do
  >   await_progress || break
  >   sleep 0.0$((RANDOM % 10)); kill_${victims[RANDOM % 10]} $((RANDOM % 8))
  > done
  $ await_progress; end_load
  0 refused, 0 lost, 0 run twice, 0 ids reused
