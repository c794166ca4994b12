On a node, one user can do nothing to another's job, and nothing to their own job's supervisor.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ as alice sbatch -Q -N2 -o /dev/null --wrap 'echo $0 >script; echo $PPID >supervisor; srun sh -c "echo \$SLUICE_SOCKET >socket.\$SLURM_PROCID; echo private; exec sleep 300"'
  $ eventually 'test -s socket.0 -a -s socket.1'
  $ refused() { "$@" >said 2>&1 && echo "allowed: $*"; grep private said; true; }

At the batch node's socket and at another of the job's nodes alike.

  $ for socket in $(cat socket.0 socket.1); do
  >   export SLUICE_SOCKET=$socket
  >   refused as bob srun --jobid=1 --overlap touch entered; refused as bob sattach 1.0; refused as bob sbcast -j 1 script $PWD/entered
  >   refused as bob scancel -s TERM 1.0; refused as bob scontrol listpids 1
  >   as alice srun --jobid=1 --overlap -N1 -n1 id -un
  > done; unset SLUICE_SOCKET; test -e entered
  alice
  alice
  [1]
  $ squeue -h -s -o %i | sort
  1.0
  1.batch

Root's step in her job runs as her.

  $ srun --jobid=1 --overlap -N1 -n1 id -un
  alice

Only she can read the script, and nobody the spool.

  $ as alice head -n 1 $(cat script); refused as bob cat $(cat script); spool=$CLUSTER_DIR/spool/n1
  #!/bin/sh
  $ for user in alice bob; do refused as $user cat $spool/journal; refused as $user ls $spool/scripts; refused as $user ls $spool/supervisors; done
  $ refused as alice kill -0 $(cat supervisor); refused as alice cat /proc/$(cat supervisor)/environ
