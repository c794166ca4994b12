SlurmctldPrimaryOnProg and SlurmctldPrimaryOffProg move an address with the lead, and it is never on two hosts.

  $ . "$SCENARIO_DIR/pair.sh"
  $ program() { printf '#!/bin/sh\n%s\n' "$2" | install -m 755 /dev/stdin $1; }
  $ program on "echo \$(hostname) on >>$PWD/turns; /sbin/ip address add 10.0.0.9/24 dev eth0"
  $ program off "sleep 0.5; /sbin/ip address del 10.0.0.9/24 dev eth0; echo \$(hostname) off >>$PWD/turns; exit 3"
  $ holders() { for host in a b; do on $host ip -o address show to 10.0.0.9/32 | sed "s/.*/$host/"; done; }
  $ start_pair SlurmctldPrimaryOnProg=$PWD/on SlurmctldPrimaryOffProg=$PWD/off; holders
  a
  $ job a running; wait_run running; on a scontrol takeover; holders; xargs <turns
  b
  a on a off b on

A program that fails is logged, and stops nothing. A leader that is stopped runs its program first.

  $ log_of a | grep -o 'SlurmctldPrimaryOffProg: .*' | mask
  SlurmctldPrimaryOffProg: DIR/area/off exited with status 3
  $ signal b TERM; wait_leader a; holders; tail -2 turns | xargs
  a
  b off a on

scontrol shutdown stops the standbys too, so none takes over. It may be typed on one of them.

  $ on b sluice up -q; eventually '! on a scontrol ping | grep DOWN'; : >turns
  $ on b scontrol shutdown; eventually '[[ -z $(on a sluiced pids controller; on b sluiced pids controller) ]]'; cat turns
  a off

That word does not stop a controller that starts later, and the job has gone on meanwhile.

  $ on b sluice up -q; leader b; holders; finish b
  b
  b
  running COMPLETED 1
