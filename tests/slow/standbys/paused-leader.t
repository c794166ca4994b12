A leader that is paused loses the lease. What waited in its socket is answered by the new one, once.

  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"
  $ sed -i "/^StoreUrl/s|$|\&sslmode=verify-full\&sslrootcert=$PWD/site.crt|" step1; start_pair SlurmctldTimeout=2
  $ job a running -c 8; job a doomed; wait_run running
  $ signal a STOP; job a asked & first=$!

In its memory a job is next to start. The new leader cancels that job.

  $ wait_leader b; on b scancel -n doomed; touch running.stop; job b during; wait_run during
  $ on b scontrol ping
  Slurmctld(primary) at a is DOWN
  Slurmctld(backup) at b is UP
  $ on a squeue -h -n during -o %T >seen & sleep 0.5; signal a CONT; wait $first $!; cat seen
  RUNNING
  $ eventually 'log_of a | grep "standing by, while b leads"'; leader a
  b
  $ finish a | sed 's/ by 0//' | sort
  asked COMPLETED 1
  doomed CANCELLED 0
  during COMPLETED 1
  running COMPLETED 1
