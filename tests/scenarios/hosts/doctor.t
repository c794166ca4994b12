sluice doctor finds nothing wrong with a sound cluster. Cgroups and disks are the test host's, and are tried below.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ . "$SCENARIO_DIR/loopback.sh"; far=$CLUSTER_DIR/hosts/far; join far $(token --trusted --certificate-lifetime 3-0); wait_node far idle
  $ only() { grep -A1 "^PROBLEM $1" | grep -v '^ok\|^--' | mask | sed 's/port [0-9]*/port N/'; }
  $ sluice doctor | grep -v 'cgroups\|disks'
  ok      daemons
  ok      keys
  ok      controllers
  ok      clock
  ok      certificates
  ok      nodes
  ok      users
  ok      configuration

A host whose clock, users or cgroups differ. Each is made so for the one command.

  $ faketime '+1 hour' sluice doctor --dir $far | only clock | sed -E 's/(359.|360.) s/3600 s/'
  PROBLEM clock: this host's clock is 3600 s ahead of the controller's
          Have both follow one time server. Jobs' times and certificates depend on it.
  $ faketime '+4 days' sluice doctor --dir $far | only keys
  PROBLEM keys: this host's certificate ended at TIME
          Check the clock. Join again, with a token from 'sluice hosts token --name far'.
  $ as alice sbatch -Q -H --wrap true; as bob sbatch -Q -H --wrap true; sed -E '/^bob:/d; s/^alice:x:[0-9]+/alice:x:4242/' /etc/passwd >passwd
  $ unshare -m sh -c "mount --bind passwd /etc/passwd; sluice doctor --dir $far" | only users | sed -E 's/as uid [0-9]+/as uid N/'
  PROBLEM users: user alice has jobs as uid N, but has uid 4242 here
          Give each user the same name and uid on all hosts.
  PROBLEM users: user bob has jobs as uid N, but is unknown here
          Give each user the same name and uid on all hosts.
  $ unshare -m sh -c "mount -t tmpfs none /sys/fs/cgroup; sluice doctor --dir $far" | only cgroups
  PROBLEM cgroups: /sys/fs/cgroup lacks the controllers cpuset, memory, devices, so jobs are not held to their shares
          Mount them, remove cgroup_disable= from the kernel's command line, or have the container delegate them.

Nodes that are away or drained, a certificate that will end, and an edit that is not in force.

  $ daemon down far; cluster kill n1; scontrol update NodeName=n2 State=DRAIN Reason=fan; echo KillWait=3 >>$SLURM_CONF
  $ eventually 'sluice doctor | grep "far,n1"'; sluice doctor >said; echo $?; only '\(cert\|nodes\|conf\)' <said
  2
  PROBLEM certificates: far: away, and the certificate ends within 14 days
          Start the daemon there, which renews it.
  PROBLEM nodes: far,n1: not connected
          Run 'sluice doctor' there. Its daemon must run, and reach port N of the controller.
  PROBLEM nodes: n2: out of service: fan
          Once that is mended, 'scontrol update NodeName=NAME State=RESUME'.
  PROBLEM configuration: an edit of DIR/slurm.conf or of a file beside it is not in force
          'sluice plan' shows it.

Without a controller it does not wait.

  $ cluster kill controller; sluice doctor | grep -v 'cgroups\|disks' | mask; cluster start controller
  PROBLEM daemons: the controller does not run
          Read the end of DIR/run/log/controller.log or of the journal, and start it with systemctl or 'sluice up'.
  ok      keys
  PROBLEM controllers: no controller answers: DIR/run/sluice.sock: Connection refused
          Read the end of DIR/run/log/controller.log.
  skipped clock: no controller answers
  skipped certificates: no controller answers
  skipped nodes: no controller answers
  skipped users: no controller answers
  skipped configuration: no controller answers
