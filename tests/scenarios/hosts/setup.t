sluice setup prepares a host for its roles. Here the host is a temporary root.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ . "$SCENARIO_DIR/loopback.sh"; trap - EXIT; mkdir -p image/etc worker; touch image/etc/{passwd,group}
  $ setup() { sluice setup --root image --user slurmadm:981 --name ctl controller node "$@"; }
  $ setup --dry-run
  would add user slurmadm
  would create /etc/slurm/
  would create /etc/profile.d/sluice.sh
  would create /etc/profile.d/sluice.csh
  would create /var/lib/sluice/
  would create /var/lib/sluice/keys/
  would create /var/lib/sluice/log/
  would create /etc/logrotate.d/sluice
  would create /var/lib/sluice/state/
  would create /etc/slurm/slurm.conf
  would create /var/lib/sluice/keys/authority.pem
  would create /etc/systemd/system/sluice-controller.service
  would link /etc/systemd/system/multi-user.target.wants/sluice-controller.service
  would create /etc/systemd/system/sluice-node.service
  would link /etc/systemd/system/multi-user.target.wants/sluice-node.service
  [2]
  $ ls image; (umask 077; setup -q); (cd image; find . -mindepth 2 ! -name '*-' ! -name '.pwd*' -printf '%m %u %p\n' | sort -k3)
  etc
  644 root ./etc/group
  755 root ./etc/logrotate.d
  644 root ./etc/logrotate.d/sluice
  644 root ./etc/passwd
  755 root ./etc/profile.d
  644 root ./etc/profile.d/sluice.csh
  644 root ./etc/profile.d/sluice.sh
  755 root ./etc/slurm
  644 root ./etc/slurm/slurm.conf
  755 root ./etc/systemd
  755 root ./etc/systemd/system
  755 root ./etc/systemd/system/multi-user.target.wants
  777 root ./etc/systemd/system/multi-user.target.wants/sluice-controller.service
  777 root ./etc/systemd/system/multi-user.target.wants/sluice-node.service
  644 root ./etc/systemd/system/sluice-controller.service
  644 root ./etc/systemd/system/sluice-node.service
  755 root ./var/lib
  755 root ./var/lib/sluice
  700 root ./var/lib/sluice/keys
  600 root ./var/lib/sluice/keys/authority.pem
  755 root ./var/lib/sluice/log
  700 root ./var/lib/sluice/state
  $ cat image/etc/passwd; grep -h ^ExecStart= image/etc/systemd/system/*.service | mask; sluice check image/etc/slurm/slurm.conf | tail -1
  slurmadm:!:981:981::/nonexistent:/usr/sbin/nologin
  ExecStart=DIR/bin/sluiced controller
  ExecStart=DIR/bin/sluiced node
  0 nodes, 1 partition; 0 errors, 1 warning, 0 notes

A second run changes nothing. It mends what is wrong, and leaves slurm.conf to the site.

  $ listing() { find image -printf '%p %C@\n' | sort; }; listing >before; setup; setup --dry-run; listing | diff - before
  No changes.
  No changes.
  $ chown alice image/var/lib/sluice/state; chmod 644 image/var/lib/sluice/keys/authority.pem; echo >>image/etc/profile.d/sluice.sh
  $ echo KillWait=3 >>image/etc/slurm/slurm.conf; setup; tail -1 image/etc/slurm/slurm.conf
  rewrite /etc/profile.d/sluice.sh
  give /var/lib/sluice/state to root, with mode 0700
  give /var/lib/sluice/keys/authority.pem to root, with mode 0600
  KillWait=3

A standby gets no key of its own, and a packaged unit is only enabled.

  $ mkdir -p standby/etc/slurm standby/usr/lib/systemd/system; touch standby/usr/lib/systemd/system/sluice-controller.service
  $ echo StoreUrl=postgresql://db/sluice >standby/etc/slurm/slurm.conf; sluice setup -q --root standby controller
  $ ls standby/var/lib/sluice/keys; readlink standby/etc/systemd/system/*/*
  /usr/lib/systemd/system/sluice-controller.service

A node joins once.

  $ token >secret; join_as() { sluice setup --root worker --name w1 --join $(address) --token-file secret node; }
  $ join_as | grep -c ^join; join_as; hosts
  1
  No changes.
  w1 compute its-jobs away
  $ sluice facts --json --dir worker/var/lib/sluice | jq -c '[.roles, .running, .cluster]'
  [["node"],[],null]

Mistakes, and a link that would lead out of the root.

  $ sluice setup --root image database; sluice setup --root image --user slurmadm:5 client; sluice setup --root image --join x node
  sluice: error: there is no role 'database'; they are client, controller, node and login
  sluice: error: user slurmadm has uid 981, not 5
  sluice: error: --join and --token-file go together
  [1]
  $ mkdir linked outside; ln -s $PWD/outside linked/etc; sluice setup --root linked client 2>&1 | mask; ls outside
  sluice: error: /etc/slurm leads out of DIR/area/linked

The facts have a NodeName line that a file can take.

  $ sluice facts --json | jq -c '[.slurm_version, .roles, .running, .cluster, .nodes, .configuration_version, .real_memory % 100]'
  ["26.05.3",["controller","node"],["controller","node"],"test","n1",0,0]
  $ sluice facts | sed -n 's/^node_line=//p' >line.conf; sluice check line.conf | tail -1
  1 node, 0 partitions; 0 errors, 1 warning, 0 notes
  $ cluster kill controller; sluice facts --json | jq -c '[.running, .cluster]'; cluster start controller
  [["node"],null]
