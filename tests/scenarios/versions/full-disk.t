A version that cannot be stored is not in force, then or later.

  $ mkdir $CLUSTER_DIR/disk; mount -t tmpfs -o size=8m tmpfs $CLUSTER_DIR/disk; trap 'umount -l $CLUSTER_DIR/disk' EXIT
  $ . "$SCENARIO_DIR/site.sh"; site_up StateSaveLocation=$CLUSTER_DIR/disk
  $ add slurm.conf KillWait=7 "# $(head -c 2000000 /dev/urandom | base64 -w0)"; add accounts.cfg 'QOS - q'
  $ cat /dev/zero >$CLUSTER_DIR/disk/filler 2>/dev/null; sluice apply site 2>&1 | grep -o 'No space left'
  No space left
  $ setting KillWait; sacctmgr -nP show qos format=name; in_force
  30 sec
  normal
  0
  $ sluice doctor | grep -A1 disks | mask
  PROBLEM disks: the disk of DIR/disk has 0 MiB free
          Make room. On a full disk the controller refuses changes, and a node starts no job.
  $ rm $CLUSTER_DIR/disk/filler; eventually 'scontrol reconfigure'; setting KillWait
  30 sec
  $ edit slurm.conf '/^#/d'; quietly; setting KillWait; in_force
  7 sec
  1

If a stored version cannot be served, the controller says how to start without it.

  $ head -c 32 /dev/urandom >key; chmod 600 key; add slurm.conf AuthAltParameters=jwt_key=$PWD/key; quietly; rm key
  $ restart 2>&1 | grep -o 'version 2 cannot be served\|With SLUICE_OWN_FILES.*'
  version 2 cannot be served
  With SLUICE_OWN_FILES=1, the controller starts on its own files
  $ SLUICE_OWN_FILES=1 cluster start controller; setting KillWait; sluice rollback 1 >/dev/null; cluster kill controller; cluster start controller; setting KillWait
  30 sec
  7 sec
