Accounts, QOS, licences and reservations come with the nodes and the TRES that they refer to, in one version.

  $ . "$SCENARIO_DIR/site.sh"; site_up
  $ sacctmgr -iQ add account byhand; sacctmgr -iQ add qos spare
  $ scontrol create reservation ReservationName=byhand StartTime=2090-01-01 Duration=5 Users=bob Nodes=n1
  Reservation created: byhand
  $ add slurm.conf 'NodeName=n3 CPUs=4' Licenses=cad:4 AccountingStorageTRES=license/cad 'PartitionName=long Nodes=n3 QOS=long'
  $ add accounts.cfg 'QOS - long:MaxWall=2-0:MaxTRESPerUser=cpu=4,license/cad=2' 'Cluster - test' 'Account - physics:Fairshare=10:MaxJobs=5' \
  >   'Parent - physics' 'User - alice:AdminLevel=Operator:QOS=normal,long'
  $ add reservations.conf 'ReservationName=course StartTime=now Duration=1-0 Users=alice Nodes=n3 Licenses=cad:1' \
  >   'ReservationName=nightly StartTime=2020-01-01T02:00 Duration=10 Users=root Nodes=n2 Flags=DAILY,MAINT,OVERLAP' \
  >   'ReservationName=past StartTime=2020-01-01 Duration=10 Users=root Nodes=n1'
  $ sluice apply site | sed -n '/^+ QOS/,$p' | mask
  + QOS long
      Description=long
      MaxTRESPerUser=cpu=4,license/cad=2
      MaxWallDurationPerJob=2-00:00:00
  + account physics
      Description=physics
      Organization=physics
  + user alice
      DefaultAccount=physics
      AdminLevel=Operator
  + association physics
      Fairshare=10
      MaxJobs=5
      Parent=root
  + association physics/alice
      QOS=long,normal
  + reservation course
      StartTime=TIME
      Duration=1-00:00:00
      Nodes=n3
      Licenses=cad:1
      Users=alice
      Flags=SPEC_NODES
      on nodes n3
  + reservation nightly
      StartTime=02:00:00
      Duration=00:10:00
      Nodes=n2
      Users=root
      Flags=MAINT,OVERLAP,DAILY,SPEC_NODES
      on nodes n2
  ~ source of the configuration: the controller's own files -> versions
  Version 1 is in force.
  Confirmed by 2 nodes.
  Not connected, and will get it before any job (1): n3
  $ sacctmgr -nP show assoc account=physics format=user,share,maxjobs; scontrol -o show reservation | field ReservationName
  |10|5
  alice|1|5
  ReservationName=byhand
  ReservationName=course
  ReservationName=nightly
  $ sleep 1; restart; sluice plan site
  No changes.

If any part is refused, no part is made.

  $ cp -r site good; refused() { add slurm.conf KillWait=1; sluice apply site "$@" 2>&1 | mask; cp good/* site; }
  $ add accounts.cfg 'User - bob'; add reservations.conf 'ReservationName=clash StartTime=now Duration=5 Users=bob Nodes=n3'; refused
  sluice: error: reservations.conf:4: reservation clash: Requested reservation overlaps with another reservation
  $ add accounts.cfg 'User - bob:QOS=lnog'; add reservations.conf 'ReservationName=x StartTime=now Duration=5 Nodes=n9'; refused
  DIR/area/site/accounts.cfg:6: error: You gave a bad qos 'lnog'.
  DIR/area/site/reservations.conf:4: error: Nodes=n9 names a node that is not defined
  sluice: error: the files are refused, and nothing has changed
  $ sbatch -Q -H -A byhand --uid bob --wrap true 2>/dev/null; scancel 1; sacctmgr -iQ add user carol account=byhand
  $ as carol sbatch -Q -H --wrap true; refused --prune; scancel -u carol
  sluice: error: accounts.cfg: Error with request: Job(s) active, cancel job(s) before remove
  sluice: error:  JobID = 2          A = byhand     U = carol
  $ setting KillWait; sacctmgr -nP show user bob; in_force
  30 sec
  1

What was changed by hand is drift, where the version speaks of it.

  $ sacctmgr -iQ modify account physics set Fairshare=3 GrpJobs=9; scontrol delete ReservationName=nightly
  $ as alice sbatch -Q -H --wrap true; sluice drift | sed -n '/^Put/,/^+/p'
  Putting it in force again would change:
  ~ association physics
      Fairshare: 3 -> 10
      affects 1 job: 3
  + reservation nightly
  $ quietly; scancel -u alice

A key that leaves the file is cleared. A record that leaves it stays, until it is pruned.

  $ edit accounts.cfg 's/:MaxJobs=5//; s/:AdminLevel=Operator//; s/cpu=4,//'; edit reservations.conf /nightly/d; sluice apply site | grep -v '^[CNV]'
  ~ QOS long
      MaxTRESPerUser: cpu=4,license/cad=2 -> license/cad=2
  ~ user alice
      AdminLevel: Operator -> (unset)
  ~ association physics
      MaxJobs: 5 -> (unset)
  $ sluice apply --prune site | grep -v '^[CNV]'; sluice plan --prune site
  - QOS spare
  - account byhand
  - user carol
  ~ association physics
      GrpJobs: 9 -> (unset)
  - association byhand
  - association byhand/carol
  - reservation byhand
      on nodes n1
  - reservation nightly
      on nodes n2
  No changes.
  $ sacctmgr -nP show assoc format=account,user
  root|
  root|root
  physics|
  physics|alice

A rollback brings back what was declared.

  $ sluice rollback 1 | grep '^[-+~]'
  ~ QOS long
  ~ user alice
  ~ association physics
  + reservation nightly
