When the tables' disk is full, submissions are refused with that cause, and nothing is lost.

  $ . "$SCENARIO_DIR/../../scenarios/postgres/pair.sh"
  $ on db sh -c 'mkdir /run/disk; mount -t tmpfs -o size=8m tmpfs /run/disk; install -d -o nobody /run/disk/tables'
  $ server db sql "CREATE TABLESPACE small OWNER sluice LOCATION '/run/disk/tables'"
  $ server db sql 'ALTER ROLE sluice SET default_tablespace = small'; start_pair
  $ job a running; wait_run running; on db sh -c 'cat /dev/zero >/run/disk/filler 2>/dev/null'
  [1]
  $ accepted=0; while BULK=$(head -c 60000 /dev/urandom | base64) job b fill -H 2>refusal; do ((++accepted < 500)) || break; done
  $ grep -o 'No space left' refusal | uniq; on b squeue -h -n running -o %T; [[ $(on a squeue -h -n fill | wc -l) == $accepted ]]
  No space left
  RUNNING

A standby can take over meanwhile. With room again, all goes on by itself.

  $ touch running.stop; signal a KILL; on b squeue -h -t all -n running -o %j
  running
  $ on db rm /run/disk/filler; eventually 'job b later'; [[ $(on b squeue -h -n fill | wc -l) == $accepted ]]
  $ on b scancel -n fill; finish b | grep -v ^fill
  running COMPLETED 1
  later COMPLETED 1
