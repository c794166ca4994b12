Whenever the controller or the command is killed, all of one version is in force, and nothing of another.

  $ . "$SCENARIO_DIR/site.sh"; site_up
  $ write() {
  >   edit slurm.conf /KillWait/d; add slurm.conf KillWait=$1; echo "QOS - q:Priority=$1" >site/accounts.cfg
  >   echo "ReservationName=r StartTime=2090-01-01 Duration=5 Users=root Nodes=n1 Comment=$1" >site/reservations.conf
  > }
  $ parts() {
  >   { setting KillWait; sacctmgr -nP show qos q format=priority; scontrol show reservation r | field Comment
  >     sluice versions --json | jq -r '.versions[-1].message'; } | tr -dc '0-9\n' | uniq
  > }
  $ write 100; quietly -m 100; parts
  100
  $ for round in $(seq 12); do
  >   write $round; sluice apply -m $round site >/dev/null 2>&1 & command=$!
  >   sleep 0.0$((round * 7 % 10))$((RANDOM % 10)); kill -9 $command 2>/dev/null; restart; wait $command 2>/dev/null
  >   parts | wc -l
  > done 2>/dev/null | uniq
  1

A command that outlives the controller makes its version once.

  $ write 50; sluice apply -m 50 site >said & restart; wait $!; parts; sluice versions | grep -c ' 50$'
  50
  1

Applies at the same time take turns.

  $ for wait in 61 62 63; do write $wait; cp -r site site$wait; done
  $ for wait in 61 62 63; do sluice apply -m $wait site$wait >/dev/null & done; wait; parts | wc -l; sluice versions | grep -c ' 6.$'
  1
  3
