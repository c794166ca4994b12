sluice up with a slurm.conf.

  $ cluster_up <<<'PartitionName=unused'
  $ mkdir site; export SLURM_CONF=$PWD/site/slurm.conf
  $ trap 'sluice down -q --kill-jobs --dir $CLUSTER_DIR/area/c' EXIT
  $ up() { sluice up "$@" >said 2>&1; local status=$?; mask <said; return $status; }

What is wrong is named, and nothing starts.

  $ up --dir c
  sluice: error: DIR/area/site/slurm.conf: No such file or directory
  [1]
  $ test -e c
  [1]
  $ echo 'NodeName=n1 CPUs=many' >$SLURM_CONF; up --dir c
  sluice: error: DIR/area/site/slurm.conf:1: *many* (glob)
  [1]
  $ up --dir .
  sluice: error: other users can write to DIR/area
  [1]
  $ up --kill-jobs | head -1
  sluice: error: unknown option '--kill-jobs'
  $ cat >$SLURM_CONF <<EOF
  > SlurmctldHost=localhost
  > StateSaveLocation=$PWD/state
  > SlurmdSpoolDir=$PWD/spool
  > SlurmctldLogFile=$PWD/logs/ctl.log
  > SlurmdLogFile=$PWD/logs/%n.log
  > NodeName=far[1-2] CPUs=64 RealMemory=100
  > NodeName=later CPUs=1 RealMemory=100 State=FUTURE
  > PartitionName=all Nodes=ALL Default=YES
  > EOF
  $ up --dir c
  sluice: error: none of the nodes (far[1-2]) is this host (*), and the controller would listen on loopback only. With --local-nodes they all run here (glob)
  [1]

A daemon that fails says why.

  $ mkdir state; yes | head -c 5000 >state/sluice.db
  $ up --dir c --local-nodes | sed 's/^\[TIME[^ ]* //' | sed -n '1p;$p'
  sluice: error: the controller did not start. From DIR/area/logs/ctl.log:
  error: DIR/area/state/sluice.db: file is not a database
  $ rm state/sluice.db

Files go where the configuration says, and the daemons get nothing of the caller's signals or descriptors.

  $ (trap '' HUP INT USR1; umask 077; up --dir c --local-nodes 7>leak)
  The cluster is up, with nodes far[1-2].
  All nodes run on this host, and their definitions are taken on trust.
  Its configuration is DIR/area/site/slurm.conf, and its log DIR/area/logs/ctl.log.
  To go on:
    sinfo
    sbatch --wrap 'echo hello'
    sluice down --dir DIR/area/c
  $ ls -d logs/* spool/* state/*.db
  logs/ctl.log
  logs/far1.log
  logs/far2.log
  spool/far1
  spool/far2
  state/sluice.db
  $ as alice sbatch -Q --wait -N2 -o two.out --wrap 'echo $SLURM_JOB_NODELIST'; cat two.out
  far[1-2]
  $ controller=$(sluiced pids controller)
  $ grep SigIgn /proc/$controller/status | cut -f2 | cut -c10-
  0000000
  $ ls -l /proc/$controller/fd | grep leak
  [1]

There is one daemon of each name, and sluice up replaces those that have died.

  $ sluiced controller 2>&1 | cut -d' ' -f2- | sed "s/$controller/PID/"
  error: it already runs, as process PID
  $ sluiced kill node far2; sluiced kill node far2
  sluice: error: node far2 does not run
  [1]
  $ up | head -1
  The cluster is up, with nodes far[1-2].
  $ [[ $(sluiced pids controller) == $controller ]]
  $ cp $SLURM_CONF other.conf; up --conf other.conf --dir c
  sluice: error: the cluster in DIR/area/c runs with DIR/area/site/slurm.conf. Take it down, or give this one another folder with --dir
  [1]

SLURM_CONF is enough to find the cluster's folder again. Nodes that are other hosts are named, and get no daemon.

  $ sluice down | mask
  The cluster in DIR/area/c is down. It keeps its queue and history.
  $ echo 'NodeName=near NodeHostname=localhost CPUs=1 RealMemory=100' >>$SLURM_CONF
  $ up | head -2
  The cluster is up, with node near.
  The controller listens on loopback only, so these get no jobs: far[1-2].
  $ sacct -nXP -a -o User,State
  alice|COMPLETED

A file without SlurmctldHost describes no real hosts, so its nodes run here.

  $ sluice down -q; sed -i /^SlurmctldHost/d $SLURM_CONF
  $ up | head -2
  The cluster is up, with nodes far[1-2],near.
  All nodes run on this host, and their definitions are taken on trust.
