A standby that takes over has the version in force, with its scripts, though its own files are older.

  $ . "$SCENARIO_DIR/pair.sh"; start_pair
  $ mkdir site; on a cat /etc/slurm/slurm.conf >site/slurm.conf; printf '%s\n' KillWait=7 PrologSlurmctld=mark >>site/slurm.conf
  $ printf '#!/bin/sh\necho marked >>%s/ran\n' $PWD >site/mark; chmod +x site/mark
  $ on b sluice apply site | tail -2; rm -r site
  Version 1 is in force.
  Confirmed by 1 node.
  $ signal a KILL; job b after; wait_run after; cat ran; on b scontrol show config | grep ^KillWait
  marked
  after
  KillWait                = 7 sec
  $ on b scontrol reconfigure; on b sluice rollback | tail -2; finish b
  Version 2 is in force.
  Confirmed by 1 node.
  after COMPLETED 1
