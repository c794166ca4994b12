The daemons under Slurm's names, as existing automation starts, finds and signals them.

  $ for name in slurmctld slurmd slurmdbd slurmrestd; do ${SLUICE_BIN:-$SCENARIO_DIR/../../../build/bin}/$name -V; done | uniq -c
        4 slurm 26.05.3
  $ . "$SCENARIO_DIR/namespaces.sh"
  $ make_host ctl 10.0.0.1; make_host n1 10.0.0.2
  $ on ctl sh -c 'mkdir -p /etc/slurm; cat >/etc/slurm/slurm.conf' <<EOF
  > SlurmctldHost=ctl(10.0.0.1)
  > NodeName=ctl,n1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > SlurmctldLogFile=$PWD/slurmctld.log
  > EOF
  $ pid() { on $1 sluiced pids $2 | head -1; }
  $ on n1 slurmd -D
  slurmd: error: this host has not joined a cluster. Run 'sluice join --no-start ADDRESS TOKEN' once; on the controller's host, start slurmctld
  [1]

Without -D they return once they serve.

  $ on ctl slurmctld -f /etc/slurm/slurm.conf -i -n 3 && on ctl slurmd -L ctl.log && on ctl scontrol reconfig
  $ on ctl ps -o comm=,ni= $(pid ctl controller) | xargs; on ctl ps -o comm= $(pid ctl nodes)
  slurmctld 3
  slurmd
  $ on ctl slurmctld
  slurmctld: error: it already runs, as process * (glob)
  [1]

With --systemd, a unit of Type=notify hears of it.

  $ on n1 sluice join -q --no-start 10.0.0.1 $(on ctl sluice hosts token -q)
  $ python3 -c "import socket as s; n = s.socket(s.AF_UNIX, s.SOCK_DGRAM); n.bind('notify'); print(n.recv(99).decode())" >told &
  $ eventually 'test -e notify'; on n1 env NOTIFY_SOCKET=$PWD/notify slurmd --systemd -s --conf-server ctl 2>n1.log & node=$!
  $ eventually 'test -s told'; cat told; as_on ctl alice srun -Q -N2 printenv SLURMD_NODENAME | sort
  READY=1
  ctl
  n1

Log rotation.

  $ mv slurmctld.log slurmctld.1; mv ctl.log ctl.1; on ctl kill -USR2 $(pid ctl controller) $(pid ctl nodes)
  $ eventually 'on ctl srun -w ctl true; test -s slurmctld.log -a -s ctl.log'

SIGUSR1 does nothing, and SIGQUIT is a clean stop.

  $ on n1 kill -USR1 $(pid n1 nodes); on ctl srun -Q -w n1 echo alive; on n1 kill -QUIT $(pid n1 nodes); wait $node
  alive

The other two only stand by.

  $ stands_by() {
  >   on ctl sh -c 'echo $$ >pid; exec "$@"' - "$@" 2>$1.log & eventually "grep waits $1.log"
  >   on ctl kill -HUP $(<pid); on ctl kill -USR2 $(<pid); on ctl ps -o comm= $(<pid); on ctl kill $(<pid); wait $!
  > }
  $ stands_by slurmdbd -D -s
  slurmdbd
  $ stands_by slurmrestd -a rest_auth/jwt localhost:6820
  slurmrestd

What they would not do is refused.

  $ on ctl slurmrestd :6820; on ctl slurmctld -c; on ctl slurmd --bogus; on ctl slurmd -N
  slurmrestd: error: the controller serves REST, but not at :6820. Name that address in slurm.conf's RestListen
  slurmctld: error: -c is not supported; end the jobs with scancel, or with 'sluice down --kill-jobs'
  slurmd: error: unrecognized option '--bogus'
  slurmd: error: -N needs a value
  [1]
