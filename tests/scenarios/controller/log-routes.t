SIGUSR2 makes each daemon open its log anew.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > SlurmctldSyslogDebug=info
  > SlurmdSyslogDebug=error
  > EOF
  $ mv "$CLUSTER_DIR"/run/log/*.log .; sluiced reopen-logs; eventually '[[ $(ls $CLUSTER_DIR/run/log | wc -l) == 2 ]]'
  $ sbatch -Q -W --wrap true
  $ eventually 'grep "job 1 ended" $CLUSTER_DIR/run/log/controller.log && grep "job 1 has ended" $CLUSTER_DIR/run/log/node-n1.log'
  $ cat controller.log node-n1.log | grep 'job 1'
  [1]

Row C4: syslog gets each line with its severity. The daemons have a /dev of their own, whose log is this test's.

  $ python3 -uc '
  > import socket
  > log = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
  > log.bind("syslog")
  > while True: print(log.recv(4096).decode())' >heard &
  $ eventually 'test -S syslog'; sluice down -q; mkdir dev
  $ unshare --mount sh -ec 'mount -t tmpfs dev dev; touch dev/null; mount --bind /dev/null dev/null
  >   ln -s "$PWD/syslog" dev/log; mount --rbind dev /dev; sluice up -q --local-nodes'
  $ echo Nonsense=1 >>"$SLURM_CONF"; scontrol reconfigure 2>/dev/null; eventually 'grep refused heard'
  $ grep -e starts -e refused -e sluice-node heard | sed -E 's/>.* (sluice[^[]*)\[[0-9]+\]/> \1/' | cut -c1-40
  <30> sluiced: controller of cluster test
  <27> sluiced: error: reconfigure refused
  $ kill $!
