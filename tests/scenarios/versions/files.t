A plan is by meaning, names the jobs and nodes that it touches, and changes nothing.

  $ . "$SCENARIO_DIR/site.sh"; site_up 'PartitionName=old Nodes=n2'
  $ sluice plan; sluice apply
  No changes.
  No changes. The controller's own files are in force.
  $ sbatch -Q -w n1 --wrap 'until [ -e stop ]; do sleep 0.1; done'; wait_state 1 RUNNING; sbatch -Q -H -p old --wrap true
  $ edit slurm.conf 's/^NodeName.*/NodeName=n[1-3] CPUs=4 RealMemory=3000/; s/Default=YES/& MaxTime=60/; s/=100$/=200/'
  $ add slurm.conf KillWait=5 SlurmctldDebug=debug
  $ sluice plan site
  ~ setting DefMemPerCPU: 100 -> 200 (for new jobs)
  ~ setting KillWait: 30 sec -> 5 sec
  ~ setting SlurmctldDebug: info -> debug (at the next start)
  + node n3
  ~ node n[1-2]
      RealMemory: 4000 -> 3000
      affects 1 job: 1
  ~ partition main
      MaxTime: UNLIMITED -> 01:00:00
      Nodes: n[1-2] -> n[1-3]
      on nodes n[1-3]
      affects 1 job: 1
  ~ source of the configuration: the controller's own files -> versions
  7 changes.
  [2]
  $ setting KillWait; in_force
  30 sec
  0

An apply is a numbered version that nodes confirm. No daemon restarts, and a second apply does nothing.

  $ pids() { cluster pids controller; cluster pids nodes; }; pids >before
  $ sluice apply site -m first | tail -3
  Version 1 is in force.
  Confirmed by 2 nodes.
  Not connected, and will get it before any job (1): n3
  $ setting KillWait; pids | diff - before; sluice apply site
  5 sec
  No changes. Version 1 is in force.
  $ sluice up -q; eventually 'sluice drift | grep "by 3 nodes"'

Comments, letter case, order, line ends and an Include change no meaning.

  $ grep ^NodeName site/slurm.conf | sed 's/n\[1-3\]/n3,n[1-2]/; s/$/ # all\r/' >site/nodes.conf
  $ edit slurm.conf "s|^NodeName.*|Include $PWD/site/node*.conf|; s/KillWait/killwait/; s/MaxTime=60/MaxTime=1:00:00/"
  $ sluice plan site
  No changes.

A bad file, or one that takes what a job uses, changes nothing. Nor does a user, or another cluster's file.

  $ cp site/slurm.conf good; refused() { sluice apply site 2>&1 | mask; cp good site/slurm.conf; }
  $ add slurm.conf MinJobAge=9 KilWait=1; refused
  DIR/area/site/slurm.conf:12: error: unknown key 'KilWait'; did you mean KillWait?
  sluice: error: the files are refused, and nothing has changed
  $ edit slurm.conf /=old/d; refused
  sluice: error: The new configuration removes what jobs still use: partition old has jobs 2
  $ edit slurm.conf s/=test/=other/; refused
  sluice: error: these files are for cluster other, but this is test
  $ as alice sluice apply site; sluice apply --if-version 7 site; sluice plan missing; in_force
  sluice: error: Access/permission denied: only this cluster's root and SlurmUser manage its configuration
  sluice: error: the version in force is 1, not 7
  sluice: error: missing: No such file or directory
  1

The version outlasts a restart and a reconfigure, with files that are gone by then.

  $ edit slurm.conf s/killwait=5/KillWait=6/; quietly; mv site elsewhere
  $ restart; setting KillWait; scontrol reconfigure; setting KillWait; sinfo -hN -p main -o %m | uniq
  6 sec
  6 sec
  3000

What was changed by hand is drift.

  $ eventually 'sluice drift'; scontrol update PartitionName=main MaxTime=5; scontrol update NodeName=n2 Weight=3; sluice drift
  Version 2 is in force.
  Confirmed by 3 nodes.
  Putting it in force again would change:
  ~ partition main
      MaxTime: 00:05:00 -> 01:00:00
      on nodes n[1-3]
      affects 1 job: 1
  ~ node n2
      Features, Weight and Topology: as updated -> as defined
  [2]
  $ sluice apply --as $PWD/site elsewhere >/dev/null; sluice drift
  Version 3 is in force.
  Confirmed by 3 nodes.
  No drift.

Any version can be rolled back to. Number 0 has the files from before the first.

  $ sluice rollback -n 1; sluice rollback 0 | tail -2; setting KillWait; sluice rollback >/dev/null; setting KillWait; sluice rollback 9
  ~ setting KillWait: 6 sec -> 5 sec
  1 change.
  Version 4 is in force.
  Confirmed by 2 nodes.
  30 sec
  6 sec
  sluice: error: there is no version 9; 'sluice versions' lists them
  [1]
  $ sluice versions | mask | tr -s " "
  VERSION TIME USER CHANGES MESSAGE
   0 TIME - 0 the controller's own files
   1 TIME root 7 first
   2 TIME root 1
   3 TIME root 2
   4 TIME root 6 rollback to 0
   5* TIME root 6 rollback to 3

An edit of the controller's own files is neither ignored nor allowed to undo a version.

  $ echo MinJobAge=77 >>$SLURM_CONF; scontrol reconfigure 2>&1 | mask; sluice drift --json | jq -r .edited_files | mask
  slurm_reconfigure error: Version 5 is in force, and DIR/slurm.conf or a file beside it has been edited since. 'sluice apply' takes the edit; 'sluice apply --own-files' also has those files rule again
  DIR/slurm.conf
  $ sluice apply --own-files | tail -2; setting MinJobAge
  ~ source of the configuration: versions -> the controller's own files
  The controller's own files are in force.
  77 sec
  $ echo MinJobAge=78 >>$SLURM_CONF; scontrol reconfigure; restart; setting MinJobAge; sluice drift
  78 sec
  The controller's own files are in force.
  No drift.
  $ touch stop; wait_state 1 COMPLETED
