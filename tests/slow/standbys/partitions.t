The leader is cut off from the database alone, so nodes and commands still reach it. It gives way.

  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"; start_pair SlurmctldTimeout=2
  $ job a running -c 8; job a waiting; wait_run running
  $ on db ip route add blackhole 10.0.0.1/32; touch running.stop; job a asked; wait_run waiting; wait_run asked; leader b
  b
  $ on db ip route del blackhole 10.0.0.1/32; eventually '[[ $(leader a) == b ]] && on b scontrol takeover 0'; leader a
  a

Its host vanishes, and comes back.

  $ unplug a; job b alone; wait_run alone; plug a; eventually '[[ $(leader a) == b ]]'

Nobody reaches the database. Nothing is acknowledged until it is back.

  $ unplug db; touch waiting.stop; { job a patient && touch acknowledged; } &
  $ eventually 'log_of b | grep "has lost the lease"'; ls acknowledged 2>/dev/null; plug db; wait $!; ls acknowledged
  acknowledged
  $ finish a
  running COMPLETED 1
  waiting COMPLETED 1
  asked COMPLETED 1
  alone COMPLETED 1
  patient COMPLETED 1
