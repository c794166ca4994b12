The commands of the systemd units, run as systemd would: in the foreground, in any order, with the journal as their stream.

  $ . "$SCENARIO_DIR/namespaces.sh"
  $ make_host ctl 10.0.0.1
  $ on ctl sh -c 'mkdir -p /etc/slurm; cat >/etc/slurm/slurm.conf' <<EOF
  > ClusterName=centre
  > SlurmctldHost=ctl
  > NodeName=ctl
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > SlurmdLogFile=$PWD/node.log
  > EOF
  $ key() { sed -n "s|/usr/local/bin/||; s/^$2=//p" "$SCENARIO_DIR/../../../deploy/systemd/sluice-$1.service"; }
  $ run() { on ctl env $(key $1 Environment) JOURNAL_STREAM=$(touch $1.journal; stat -c %d:%i $1.journal) $(key $1 $2) 2>>$1.journal; }
  $ pid() { on ctl sluiced pids $1 | head -1; }
  $ run node ExecStart; cat node.journal
  *error: /var/lib/sluice holds no cluster* (glob)
  $ run controller ExecStartPre; run node ExecStart & node=$!; run controller ExecStart & controller=$!
  $ eventually 'on ctl sinfo -h -o %T | grep idle'; head -1 controller.journal
  <6>controller of cluster centre starts with 1 nodes and 0 job records

Row W12: the unit that offers reload has a daemon that survives SIGHUP. So does the other.

  $ key node ExecReload; run controller ExecReload
  $ on ctl kill -HUP $(pid controller) $(pid nodes)
  $ eventually '[[ $(grep -c reconfigured controller.journal) == 2 ]]'; as_on ctl alice srun -Q echo alive
  alive

Row C4: an error has the severity of one.

  $ on ctl sh -c 'cp /etc/slurm/slurm.conf good.conf; echo Nonsense=1 >>/etc/slurm/slurm.conf'
  $ run controller ExecReload; grep -o '^<.>error: reconfigure refused' controller.journal
  <3>error: reconfigure refused
  $ on ctl cp good.conf /etc/slurm/slurm.conf

A stop signals the main process alone, and jobs go on.

  $ as_on ctl alice sbatch -Q --wrap 'touch began; until [ -e go ]; do sleep 0.1; done; exit 7'; eventually 'test -e began'
  $ key node KillMode; on ctl kill $(pid controller) $(pid nodes); wait $node $controller
  process
  $ run controller ExecStartPre; run controller ExecStart & run node ExecStart &
  $ touch go; on ctl sluice wait 2
  [7]

A log file that the configuration names is written too, with times.

  $ grep -h 'job 2 starts' node.journal node.log | mask
  <6>job 2 starts, as user * (glob)
  [TIME.*] job 2 starts, as user * (glob)
