The steps of docs/many-hosts.md, as written, on four hosts that share only this folder.

  $ . "$SCENARIO_DIR/namespaces.sh"
  $ make_host ctl 10.0.0.1; make_host n1 10.0.0.11; make_host n2 10.0.0.12; make_host login 10.0.0.2
  $ awk '/^# on / { file = "step" ++count } /^```/ { file = "" } file { print >file }' "$SCENARIO_DIR/../../../docs/many-hosts.md"
  $ for step in step?; do
  >   for host in $(sed -n '1s/# on //p' $step); do
  >     on $host bash -ec "$(sed "s/TOKEN/$(grep -so 'sluice1-.*' said | tail -1)/" $step)" >>said 2>&1 || { cat said; exit; }
  >   done
  > done
  $ grep -v -e '^  [a-z]* *[a-ik-z-]' -e '^  sinfo' -e '^n[12]$' said | sed -E 's/[0-9a-f]{12,}/HEX/g' | mask; grep -x 'n[12]' said | sort
  The cluster is up, with no node on this host.
  Other hosts join with a token from 'sluice hosts token'.
  Its configuration is /etc/slurm/slurm.conf, and its log /var/lib/sluice/log/controller.log.
  To go on:
  Token HEX is valid until TIME. On the new host, run:
  This host has joined cluster centre as n1.
  Node n1 is up. Its log is /var/lib/sluice/log/node-n1.log.
  This host has joined cluster centre as n2.
  Node n2 is up. Its log is /var/lib/sluice/log/node-n2.log.
  Token HEX is valid until TIME. On the new host, run:
  This host has joined cluster centre as login.
  Login host login is up. Its log is /var/lib/sluice/log/node-login.log.
  PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
  main*        up   infinite      2   idle n[1-2]
  n1
  n2
  $ grep -o 'join [0-9][0-9.:]*' said | uniq; on ctl sluice hosts | awk '{ print $1, $NF }'
  join 10.0.0.1:6817
  HOST ADDRESS
  login 10.0.0.2
  n1 10.0.0.11
  n2 10.0.0.12

The controller and the nodes listen on every address.

  $ for host in ctl n1; do on $host ss -Htln | grep -cE ' (\*|0\.0\.0\.0|\[::\]):[0-9]+ '; done
  1
  1

The controller's host can be a node too. Steps, input, MPI, sbcast and logs cross hosts.

  $ on ctl sh -c 'printf "%s\n" "NodeName=ctl Weight=9" SlurmdTimeout=3 SchedulerParameters=requeue_delay=0 >>/etc/slurm/slurm.conf'
  $ on ctl sh -c 'scontrol reconfigure && sluice up -q'
  $ alice() { as_on login alice "$@"; }
  $ echo typed | alice srun -Q -N3 sh -c 'echo $(hostname) $(cat)' | sort
  ctl typed
  n1 typed
  n2 typed
  $ cc -o client "$SCENARIO_DIR/../mpi/pmix_client.c" $(pkg-config --cflags --libs pmix)
  $ alice srun -Q -N3 ./client collect | grep -c 'its value is right'
  3
  $ alice sh -c 'echo carried >/run/local/source'
  $ alice salloc -Q -N2 -w n1,n2 sh -c 'sbcast /run/local/source /run/local/copy && srun cat /run/local/copy'
  carried
  carried
  $ job=$(alice sbatch --parsable -W -w n2 -o /run/local/out --wrap 'echo only on $(hostname); squeue -h -o %u')
  $ alice sluice logs $job
  only on n2
  alice

Row T3. n2 is cut off. A --no-kill job goes on, with all that its other node has; a job that was only there runs again.

  $ state() { on login squeue -h -t all -j $1 -o '%T %N'; }
  $ wide=$(alice sbatch --parsable --no-kill -w n1,n2 -N2 -o wide.out --wrap \
  >   'touch wide; until [ -e go ]; do sleep 0.1; done; srun -N1 -n1 hostname')
  $ lone=$(alice sbatch --parsable -x n1 -O --wrap \
  >   'echo $(hostname) >>runs; trap "echo ended on $(hostname) >>runs; exit" TERM; [ -n "$SLURM_RESTART_COUNT" ] || sleep 100 & wait')
  $ eventually 'test -e wide -a -s runs'; unplug n2
  $ eventually '[[ $(state $lone) == "COMPLETED ctl" ]]'; state $wide
  RUNNING n1
  $ touch go; eventually '[[ $(state $wide) == COMPLETED* ]]'; cat wide.out
  n1
  $ on login sinfo -hR -o '%N %T %E'; on login sacct -DXnP -j $lone -o State,NodeList
  n2 down* Not responding
  NODE_FAIL|n2
  COMPLETED|ctl

It returns with the old attempt still running, and ends that before it takes work. The job's record does not change.

  $ plug n2; alice srun -Q -w n2 sh -c 'echo new work >>runs'; cat runs
  n2
  ctl
  ended on n2
  new work
  $ state $lone
  COMPLETED ctl

A command that is typed while the controller is down waits for it. NoCtldInAddrAny keeps it to its own address.

  $ on ctl sluice down -q; alice srun -Q -N2 -w n1,n2 echo again & sleep 0.2
  $ on ctl sh -c 'echo CommunicationParameters=NoCtldInAddrAny >>/etc/slurm/slurm.conf; sluice up -q'; wait $!
  again
  again
  $ on ctl ss -Htln 'sport = :6817' | awk '{ print $4 }'
  10.0.0.1:6817
