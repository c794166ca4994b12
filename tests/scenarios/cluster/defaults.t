sluice up with no configuration, as an ordinary user and as root. The default folders are empty ones in namespaces of
this scenario's own, so that it meets no cluster of the host's and leaves no process.

  $ cluster_up <<<'PartitionName=unused'
  $ unset SLURM_CONF
  $ unshare --pid --kill-child --mount-proc bash -c '
  >   for d in /run /var/lib /home; do mount -t tmpfs -o mode=755 none $d || exit; done
  >   install -d -o alice /home/alice; touch ready; sleep 300 & wait' &
  $ host=$!; disown; eventually '[[ -e ready ]]'
  $ by() { HOME=/home/$1 nsenter -t $host -m -w --pid=/proc/$host/ns/pid_for_children \
  >   setpriv --reuid $1 --regid $(id -g $1) --init-groups "${@:2}"; }
  $ trap 'for user in alice root; do by $user sluice down -q --kill-jobs; done; kill -KILL $host' EXIT
  $ own=/home/alice/.local/state/sluice

Before there is a cluster:

  $ by alice sluice down
  No cluster runs in /home/alice/.local/state/sluice.

It starts, and a second call changes nothing.

  $ by alice sluice up
  The cluster is up, with node *, for you alone. (glob)
  Its configuration is /home/alice/.local/state/sluice/slurm.conf, and its log /home/alice/.local/state/sluice/log/controller.log.
  To go on:
    sinfo
    sbatch --wrap 'echo hello'
    sluice down
  $ pids() { by alice sluiced pids controller; by alice sluiced pids nodes; }
  $ controller=$(by alice sluiced pids controller)
  $ by alice sluice up | head -1
  The cluster is already up, with node *, for you alone. (glob)
  $ [[ $(by alice sluiced pids controller) == $controller ]]
  $ by alice sinfo -h -o '%P %T'
  main* idle
  $ by alice sbatch -Q --wait -J first -o first.out --wrap 'id -un'; cat first.out
  alice

It listens on loopback only.

  $ listening() { local ids=$(paste -sd'|')
  >   by root ss -Hltnp | grep -E "pid=($ids)," | awk '{ sub(/:[0-9]+$/, "", $4); print $4 }' | sort -u; }
  $ pids | listening
  127.0.0.1

Other users are refused, by the folder and by the daemons.

  $ by alice stat -c %a $own
  700
  $ by alice chmod go+x $own $own/.. $own/../..
  $ for socket in $own/sluice.sock $(by alice sh -c "echo $own/run/*.sock"); do
  >   SLUICE_SOCKET=$socket by bob sbatch --wrap true 2>&1 | grep -c 'Access/permission denied'
  > done
  1
  1
  $ by bob sluice down --dir $own
  sluice: error: /home/alice/.local/state/sluice belongs to another user
  [1]

Running jobs outlast sluice down, and the next sluice up has their results, the queue and the history.

  $ by alice sbatch -Q -H -J held --wrap true
  $ by alice sbatch -Q -J late -o late.out --wrap 'echo on; until [ -e go ]; do sleep 0.1; done; exit 3'
  $ eventually '[[ -s late.out ]]'
  $ port() { by alice grep ^port= $own/run/setup; }; before=$(port)
  $ by alice sluice down
  The cluster in /home/alice/.local/state/sluice is down. It keeps its queue and history.
  Its running jobs (1) go on, and the next 'sluice up' collects their results. 'sluice down --kill-jobs' ends them.
  $ by alice timeout 10 squeue 2>&1 | grep -c "Start a cluster with 'sluice up'"
  1
  $ touch go; eventually '[[ -z $(pids) ]]'
  $ by alice sluice up -q; [[ $(port) == $before ]]
  $ eventually '[[ $(by alice squeue -h -o %j) == held ]]'
  $ by alice sacct -nXP -j 1,2,3 -o JobName,State,ExitCode
  first|COMPLETED|0:0
  held|PENDING|0:0
  late|FAILED|3:0

--kill-jobs leaves no process, even one that hides.

  $ by alice sbatch -Q --wrap 'trap "" TERM; setsid sleep 300 & echo $! >hidden; wait'
  $ eventually '[[ -s hidden ]]'
  $ by alice sluice down --kill-jobs | tail -1
  Its running jobs (1) were killed.
  $ pids; by root ps -o pid= -p $(cat hidden)
  [1]

An edited configuration is left as it is.

  $ by alice sed -i s/=main/=mine/ $own/slurm.conf
  $ by alice sluice up -q; by alice sinfo -h -o %P
  mine*
  $ by alice sluice down -q --kill-jobs

Root's cluster serves everyone, and it too listens on loopback only.

  $ by root sluice up | sed -n 2p
  Its configuration is /var/lib/sluice/slurm.conf, and its log /var/lib/sluice/log/controller.log.
  $ by bob sbatch -Q --wait -o bob.out --wrap 'id -un'; cat bob.out
  bob
  $ { by root sluiced pids controller; by root sluiced pids nodes; } | listening
  127.0.0.1
  $ by root stat -c '%a %n' /run/sluice/sluice.sock /var/lib/sluice/{keys,state,state/sluice.db}
  666 /run/sluice/sluice.sock
  700 /var/lib/sluice/keys
  700 /var/lib/sluice/state
  600 /var/lib/sluice/state/sluice.db

Beside it, a user is told how to reach a cluster of their own.

  $ by alice sluice up | grep export
    export SLUICE_SOCKET="/home/alice/.local/state/sluice/sluice.sock"

One user cannot take all of the controller's descriptors.

  $ by root sluice down -q; by root prlimit --nofile=128 sluice up -q
  $ by bob /usr/bin/python3 -c '
  > import socket, time
  > held = [socket.socket(socket.AF_UNIX) for _ in range(200)]
  > for one in held: one.connect("/run/sluice/sluice.sock")
  > open("holding", "w"); time.sleep(100)' >/dev/null 2>&1 &
  $ eventually '[[ -e holding ]]'
  $ by carol timeout 20 sinfo -h -o %P
  main*
  $ by root grep -c "turned away user $(id -u bob): too many connections" /var/lib/sluice/log/controller.log
  1
