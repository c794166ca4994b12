/slurmdb reads and writes accounts, users, associations, QOS, wckeys and clusters.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > AccountingStorageType=accounting_storage/slurmdbd
  > AccountingStorageTRES=license/cad
  > Licenses=cad:5
  > AuthAltTypes=auth/jwt
  > EOF
  $ . $SCENARIO_DIR/slurmdb.sh
  $ cat >site <<EOF
  > QOS - fast:Preempt=slow:PreemptMode=requeue,within:PreemptExemptTime=1:30:GraceTime=20:Flags=DenyOnLimit,NoDecay:UsageFactor=0.1:LimitFactor=2.5:UsageThreshold=0.25:Priority=9:GrpJobsAccrue=1:GrpJobs=2:GrpSubmit=3:MaxJobsPA=4:MaxJobsPU=5:MaxSubmitPA=6:MaxSubmitPU=7:GrpTRES=cpu=8,license/cad=2:GrpTRESMins=cpu=9:GrpTRESRunMins=cpu=10:MaxTRESMins=cpu=11:MaxTRESRunMinsPA=cpu=12:MaxTRESRunMinsPU=cpu=13:MaxTRESPA=cpu=14:MaxTRES=cpu=15:MaxTRESPerNode=mem=16G:MaxTRESPU=cpu=17:GrpWall=18:MaxWall=19:MaxJobsAccruePA=20:MaxJobsAccruePU=21:MinPrioThreshold=22:MinTRES=cpu=23
  > QOS - slow
  > Cluster - test:MaxJobs=50
  > Account - lab:Description='a lab':Comment=Hello:DefaultQOS=fast:QOS=+fast:Fairshare=30:GrpJobs=1:GrpJobsAccrue=2:GrpSubmit=3:MaxWall=4:MaxJobsAccrue=6:MaxSubmit=7:GrpTRES=cpu=8:GrpTRESMins=cpu=9:GrpTRESRunMins=cpu=10:MaxTRESRunMins=cpu=11:MaxTRESMins=cpu=12:MaxTRES=cpu=13:MaxTRESPerNode=cpu=14:GrpWall=15:MinPrioThreshold=16:Priority=17
  > Parent - lab
  > Account - sub:Flags=UsersAreCoords:Fairshare=parent
  > User - alice:DefaultAccount=sub:Coordinator=lab:MaxTRES=mem=1G
  > User - bob:Partition=main:WCKeys=a,b:DefaultWCKey=b:AdminLevel=Operator
  > Parent - sub
  > User - alice:QOS=-normal
  > EOF
  $ sacctmgr -iQ load site; sacctmgr -iQ add qos gone; sacctmgr -iQ delete qos gone; sacctmgr -iQ add user carol account=lab; sacctmgr -iQ delete user carol

Replies have the shape of Slurm's.

  $ for v in 44 45; do for name in accounts associations clusters ping qos tres users; do
  >   VERSION=v0.0.$v ask root GET "$name?with_assocs" >/dev/null; $SCENARIO_DIR/like-slurm $v/db-$name <reply; done; done

Each limit is in its place.

  $ limits='[paths(objects | has("set") or has("type")) as $p | getpath($p) | select(.infinite | not) | "\($p | map(strings) | join(".")) \(.type // "")\(.number // .count)"] | join(", ")'
  $ get qos/fast ".qos[0] | $limits" | fold -sw 120 | sed 's/ $//'
  "limits.max.active_jobs.accruing 1, limits.max.active_jobs.count 2, limits.max.jobs.count 3,
  limits.max.jobs.active_jobs.per.account 4, limits.max.jobs.active_jobs.per.user 5, limits.max.jobs.per.account 6,
  limits.max.jobs.per.user 7, limits.max.tres.total cpu8, limits.max.tres.total license2, limits.max.tres.minutes.total
  cpu9, limits.max.tres.minutes.per.qos cpu10, limits.max.tres.minutes.per.job cpu11, limits.max.tres.minutes.per.account
  cpu12, limits.max.tres.minutes.per.user cpu13, limits.max.tres.per.account cpu14, limits.max.tres.per.job cpu15,
  limits.max.tres.per.node mem16384, limits.max.tres.per.user cpu17, limits.max.wall_clock.per.qos 18,
  limits.max.wall_clock.per.job 19, limits.max.accruing.per.account 20, limits.max.accruing.per.user 21, limits.factor
  2.5, limits.min.priority_threshold 22, limits.min.tres.per.job cpu23, preempt.exempt_time 90, priority 9, usage_factor
  0.1, usage_threshold 0.25"
  $ get qos/fast '.qos[0] | .flags, .preempt.list, .preempt.mode, .limits.grace_time, .limits.max.tres.total[1]'
  ["DENY_LIMIT","NO_DECAY"]
  ["slow"]
  ["REQUEUE","WITHIN"]
  20
  {"type":"license","name":"cad","id":1001,"count":2}
  $ get 'association?account=lab&user=' ".associations[0] | $limits" | fold -sw 120 | sed 's/ $//'
  "max.jobs.per.count 1, max.jobs.per.accruing 2, max.jobs.per.submitted 3, max.jobs.per.wall_clock 4, max.jobs.active
  50, max.jobs.accruing 6, max.jobs.total 7, max.tres.total cpu8, max.tres.group.minutes cpu9, max.tres.group.active
  cpu10, max.tres.minutes.total cpu11, max.tres.minutes.per.job cpu12, max.tres.per.job cpu13, max.tres.per.node cpu14,
  max.per.account.wall_clock 15, min.priority_threshold 16, priority 17"

Filters.

  $ which='[.associations[] | .lineage] | join(" ")'
  $ for query in '' user=alice 'account=lab&with_sub_accts&user=' parent_account=lab partition=main only_defaults=true id=1,2 'qos=normal&user=alice' 'user=carol&Include+deleted+associations' cluster=other; do get "associations?$query" "$which"; done
  "/ /0-root/ /lab/ /lab/0-alice/ /lab/0-bob/main/ /lab/sub/ /lab/sub/0-alice/"
  "/lab/0-alice/ /lab/sub/0-alice/"
  "/lab/ /lab/sub/"
  "/lab/sub/"
  "/lab/0-bob/main/"
  "/0-root/ /lab/0-bob/main/ /lab/sub/0-alice/"
  "/ /0-root/"
  "/lab/0-alice/"
  "/lab/0-carol/"
  ""
  $ for flag in '' with_raw_qos without_parent_limits; do get "association?user=alice&account=sub&$flag" '.associations[] | [.qos, .default.qos, .max.jobs.active.number]'; done
  [["fast"],"fast",50]
  [["normal","+fast","-normal"],"fast",50]
  [["-normal"],"",0]
  $ get 'users?with_assocs&with_coords&with_wckeys' '.users[] | [.name, .administrator_level[], .default.account, [.associations[].id], .coordinators, [.wckeys[].name]]'
  ["alice","None","sub",[5,7],[{"name":"lab","direct":true},{"name":"sub","direct":false}],[]]
  ["bob","Operator","lab",[6],[],["a","b"]]
  ["root","Administrator","root",[2],[],[]]
  $ for query in admin_level=Operator default_account=sub default_wckey=b with_deleted=true; do get "users?$query" '[.users[].name]'; done
  ["bob"]
  ["alice"]
  ["bob"]
  ["alice","bob","carol","root"]
  $ get 'accounts?WithCoordinators&with_assocs' '.accounts[] | [.name, .flags, .coordinators, [.associations[].user]]'
  ["lab",[],[{"name":"alice","direct":true}],["","alice","bob"]]
  ["root",[],[],["","root"]]
  ["sub",["UsersAreCoords"],[{"name":"alice","direct":false}],["","alice"]]
  $ for query in UsersAreCoords NoUsersAreCoords description=a+lab; do get "accounts?$query" '[.accounts[].name]'; done
  ["sub"]
  ["lab","root"]
  ["lab"]
  $ for query in preempt_mode=DISABLED id=1 name=slow,fast with_deleted; do get "qos?$query" '[.qos[].name]'; done
  ["normal","slow"]
  ["normal"]
  ["fast","slow"]
  ["normal","fast","slow","gone"]
  $ get 'wckeys?only_defaults' .wckeys; get wckey/2 '[.wckeys[].name]'; get cluster/test '.clusters[] | [.nodes, .associations.root.id, .tres[0, -1]]'
  [{"accounting":[],"cluster":"test","id":2,"name":"b","user":"bob","flags":[]}]
  ["b"]
  ["n1",1,{"type":"cpu","name":"","id":1,"count":4},{"type":"license","name":"cad","id":1001,"count":5}]
  $ get user/nobody .users; get 'association?user=alice' .associations; get 'users?admin_level=King' .users
  200 Nothing was found.
  []
  400 2 records match, and this route is for one
  []
  400 Invalid value for AdminLevel (King)
  []

What a GET returns can be posted back, and changes nothing: not even what is inherited.

  $ state() { sacctmgr -Q dump test file=/dev/stdout | cat; sacctmgr -nP show transactions | wc -l; }; state >before
  $ for VERSION in v0.0.44 v0.0.45; do
  >   for path in config tres clusters qos wckeys accounts 'accounts?with_assocs&with_coords' users 'users?without_defaults' \
  >       'users?with_assocs&with_coords&with_wckeys' associations 'associations?with_raw_qos&with_usage' \
  >       'associations?without_parent_limits&without_parent_info'; do
  >     db GET "$path"; db POST "${path%\?*}" @reply
  >   done
  > done | uniq -c; state | diff before -
       52 200
  $ for path in qos users associations; do db GET "$path?with_deleted" >/dev/null; db POST $path @reply; done; state | diff before -
  200 Records flagged DELETED were passed over.
  200 Records flagged DELETED were passed over.
  200 Records flagged DELETED were passed over.

A dump of the configuration brings back all that is deleted.

  $ get config 'del(.meta)' >dump; for path in account/lab qos/fast qos/slow; do db DELETE $path; jq -c 'del(.meta, .errors, .warnings)' reply; done
  200
  {"removed_associations":["C = test       A = lab","C = test       A = sub","C = test       A = lab                  U = alice","C = test       A = lab                  U = bob       P = main","C = test       A = sub                  U = alice"]}
  200
  {"removed_qos":["fast"]}
  200
  {"removed_qos":["slow"]}
  $ db POST config @dump; get config 'del(.meta)' | diff dump -; sacctmgr -nP show assoc user=alice woplimits format=account,maxjobs,maxtres,maxwall
  200
  lab||mem=1G|
  sub|||

A write is all or nothing, and an error names its record.

  $ state >before
  $ db POST config '{"qos": [{"name": "new"}], "accounts": [{"name": "new"}], "associations": [{"account": "new"}, {"account": "lab", "qos": ["none"]}]}'
  400 associations[1]: You gave a bad qos 'none'.
  $ for body in '{"name": "a,b"}' '{"name": "slow", "preempt": {"list": ["fast"]}}' '{"priority": 1}' '{"name": "x", "priority": -5}' \
  >   '{"name": "x", "limits": {"max": {"tres": {"total": [{"type": "gres", "name": "gpu", "count": 1}]}}}}' \
  >   '{"name": "x", "limits": {"max": {"tres": {"total": [{"type": "cpu"}]}}}}'; do db POST qos "{\"qos\": [{\"name\": \"new\"}, $body]}"; done
  400 qos[1]: 'a,b' cannot be the name of a QOS
  400 qos[1]: QOS Preemption loop detected
  400 qos[1]: Need name of qos to add.
  400 qos[1]: Invalid value for Priority (-5)
  400 qos[1]: no TRES known by type gres/gpu: AccountingStorageTRES lacks it
  400 qos[1].limits.max.tres.total: cpu lacks a count
  $ db POST tres '{"TRES": [{"type": "gres", "name": "gpu"}]}'; db POST users '{"users": [{"name": "bob", "default": {"qos": 2}}]}'
  400 gres/gpu is not tracked: add it to AccountingStorageTRES
  400 users[0].default.qos: a default QOS belongs to an association; set it there
  $ for path in associations 'associations?cluster=test' 'associations?usr=bob' 'associations?account=root' 'association?user=alice' 'association?user=alice&account=sub' \
  >   account/root user/root cluster/test qos/none 'associations?account=none'; do db DELETE "$path"; done; state | diff before -
  400 say which associations, as by account, user or id
  400 say which associations, as by account, user or id
  400 the query parameter usr is unknown
  400 You are not allowed to remove the root account, or the user root from it.
  400 2 records match, and this route is for one
  400 User alice would have no association with their DefaultAccount, 'sub'.
  400 You are not allowed to remove the root account.
  400 You are not allowed to remove the user root from the root account.
  400 test is this controller's own cluster.
  200 Nothing was found to delete.
  200 Nothing was found to delete.

A slip never widens what is changed.

  $ for query in 'account=lab&user=' user= 'user=,' 'account=lab&partition='; do db DELETE "associations?$query" | cut -d, -f1; done
  400 user is empty
  400 user is empty
  400 user is empty
  400 partition is empty
  $ db POST associations '{"associations": [{"account": "lab", "username": "alice", "priority": 1}]}'
  400 associations[0] has the unknown member username
  $ db POST users_association '{"association_condition": {"users": ["bin"], "accounts": ["lab"], "partition": "main"}}'
  400 association_condition has the unknown member partition
  $ db POST qos '{"qos": [{"id": 77, "description": "x"}]}'; state | diff before -
  400 qos[0]: no QOS has the id 77

Only the fields that are given change. Infinite clears a limit, and a list replaces the one before.

  $ db POST qos '{"qos": [{"name": "fast", "flags": ["ADD", "RELATIVE"], "priority": {"set": false}, "limits": {"factor": {"infinite": true}, "max": {"tres": {"total": [{"type": "mem", "count": 2048}]}}}}, {"id": 1, "priority": 3}]}'
  200
  $ sacctmgr -nP show qos fast,normal format=name,flags,priority,limitfactor,grptres,grpjobs
  fast|DenyOnLimit,NoDecay,Relative|9||mem=2G|2
  normal||3|||

Records can be made one by one, in Slurm's order. Until it has an association, each is a problem.

  $ db POST accounts '{"accounts": [{"name": "bio"}, {"name": "spare"}]}'; db POST users '{"users": [{"name": "carol"}, {"name": "daemon"}]}'
  200
  200
  $ sacctmgr -nP show problem format=account,user,problem
  bio||Account has no Associations
  spare||Account has no Associations
  |carol|User has no Associations
  |daemon|User has no Associations
  $ db POST associations '{"associations": [{"account": "bio", "parent_account": "lab"}, {"account": "bio", "user": "carol"}, {"account": "lab", "user": "carol"}]}'
  200
  $ db DELETE account/spare; db DELETE user/daemon; sacctmgr -nP show problem; get 'associations?user=carol' '.associations[] | [.lineage, .is_default]'
  200
  200
  ["/lab/0-carol/",false]
  ["/lab/bio/0-carol/",true]

A default account that cannot be had brings a warning (row W9).

  $ default() { db POST users "{\"users\": [{\"name\": \"carol\", \"default\": {\"account\": \"$1\"}}]}"; sacctmgr -nP show user carol format=defaultaccount; }
  $ default lab; default sub
  200
  lab
  200 The default account of carol was not changed to sub: the user has no association with it.
  lab
  $ db POST associations '{"associations": [{"account": "bio", "user": "carol", "is_default": true}]}'; get user/carol '.users[].default.account'
  200
  "bio"

Coordinators, wckeys, new names and other clusters.

  $ coordinators() { db POST accounts "{\"accounts\": [{\"name\": \"lab\", $1}]}"; sacctmgr -nP show account lab withcoord format=coordinators; }
  $ coordinators '"coordinators": [{"name": "carol"}]'; coordinators '"coordinators": []'; coordinators '"flags": ["WithCoordinators"]'
  200
  carol
  200
  carol
  200
  
  $ db POST wckeys '{"wckeys": [{"name": "c", "user": "bob"}]}'; db DELETE wckey/1; jq -c .deleted_wckeys reply; get wckeys '[.wckeys[].name]'
  200
  200
  ["U = bob       W = a          C = test"]
  ["b","c"]
  $ db POST users '{"users": [{"name": "daemon", "old_name": "carol"}]}'; get users '[.users[].name]'
  200
  ["alice","bob","daemon","root"]
  $ db POST clusters '{"clusters": [{"name": "other"}]}'; get clusters '[.clusters[].name]'; db DELETE cluster/other; jq -c .deleted_clusters reply
  200
  ["test","other"]
  200
  ["other"]
  $ db POST users_association '{"association_condition": {"users": ["bin"], "accounts": ["bio"], "partitions": ["main"], "wckeys": ["k"],
  >   "association": {"maxjobs": 3, "grptres": [{"type": "cpu", "count": 2}], "qoslevel": ["fast"], "fairshare": 4}}, "user": {"adminlevel": ["Operator"]}}'
  200
  $ sacctmgr -nP show user bin withassoc format=adminlevel,defaultwckey,partition,maxjobs,grptres,qos,fairshare
  Operator|k|main|3|cpu=2|fast|4
  $ db DELETE 'associations?user=bin,daemon'; jq -r '.removed_associations[]' reply
  200
  C = test       A = lab                  U = daemon
  C = test       A = bio                  U = daemon
  C = test       A = bio                  U = bin       P = main

What slurmdbd.conf says is shown, and stays out of a slurm.conf that scontrol writes.

  $ (umask 077; printf '%s\n' PurgeJobMonths=3 PurgeStepAfter=10d ArchiveJobs=yes ArchiveDir=/old TrackWCKey=yes >$CLUSTER_DIR/slurmdbd.conf); scontrol reconfigure
  $ get conf '.slurmdbd_conf | .ArchiveDir, .PurgeJobAfter, .PurgeStepAfter.days, .PurgeEventAfter.set, .TrackWCKey'
  "/old"
  {"set":true,"hours":0,"days":0,"months":3,"archive":true}
  10
  false
  true
  $ sacctmgr show configuration | grep Purge; scontrol -Q write config written; grep -c 'Purge\|Archive' written.*
  PurgeJobAfter          = 3months
  PurgeStepAfter         = 10days
  0
  [1]

sacctmgr prints the same documents.

  $ for pair in account:accounts 'user withassoc:users?with_assocs' assoc:associations qos:qos cluster:clusters wckey:wckeys; do
  >   get "${pair#*:}" 'del(.meta)' | diff - <(sacctmgr --json show ${pair%:*} | jq -c 'del(.meta)'); done
  $ sacctmgr --yaml show tres type=license | sed '/^meta/,$d'; sacctmgr --json=v0.0.44 ping | jq -c '.pings[] | keys_unsorted'
  ---
  TRES:
    - type: "license"
      name: "cad"
      id: 1001
      count: 0
  ["hostname","responding","latency","primary"]
  $ sacctmgr --json show events; sacctmgr --json -i add qos other
   --json and --yaml show only Account, Association, Cluster, QOS, Stats, Tres, User, WCKey
   --json and --yaml are only for commands that change nothing.
  [1]
