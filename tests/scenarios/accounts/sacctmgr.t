sacctmgr asks before it changes, keeps its records over a crash, and names what it refuses.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > TrackWCKey=yes
  > EOF
  $ adm() { sacctmgr -i "$@" >/dev/null; }
  $ echo n | sacctmgr add account lab | tail -1; sacctmgr -Q add account lab </dev/null >/dev/null
   Changes Discarded
   No answer, so nothing is changed. With -i it does not ask.
  [1]
  $ printf 'add account lab descr="the lab" maxj=4\ny\nlist acc lab format=acc,descr\n' | sacctmgr -nP | tail -1
  lab|the lab
  $ sacctmgr -ri add account other
   Can't run this command in readonly mode.
  [1]
  $ sacctmgr -i add user alice account=lab wckey=k1,k2
   Adding User(s)
    alice
   Associations =
    C = test       A = lab                  U = alice
   WCKeys =
    U = alice     W = k1         C = test
    U = alice     W = k2         C = test
   Settings
    wckey=k1,k2
  $ sacctmgr -i add user alice account=lab
   Nothing new added.
  [1]

A command that fails half way changes nothing.

  $ adm add user bob,'b|d' account=lab; adm modify account lab set MaxJobs=9 GrpTRES=gres/gpu=1; adm delete user
   'b|d' cannot be the name of a user
   no TRES known by type gres/gpu: AccountingStorageTRES lacks it
   No conditions given to remove, not executing.
  [1]
  $ cluster kill controller; cluster start controller
  $ sacctmgr -np -s show user format=User,DefaultWCKey,Account,MaxJobs
  alice|k1|lab|4|
  root||root||
  $ sacctmgr -nP show transactions users=alice format=Action,Actor
  Add Users|root
  Add Associations|root
  Add WCKeys|root

A user picks their own defaults, and nothing else.

  $ as alice sacctmgr -iQ modify user alice set DefaultWCKey=k2; as alice sacctmgr -i modify user alice set MaxJobs=9
   Error with request: Access/permission denied: you are no coordinator of account lab
  [1]
  $ j=$(as alice sbatch --parsable -H -o /dev/null --wrap true); squeue -h -j $j -o '%a %q %w'; scancel $j
  lab normal *k2

A resource becomes a licence.

  $ adm add resource name=matlab server=flex count=8 cluster=test allowed=25 type=license
  $ scontrol show licenses | field LicenseName Total Remote | xargs
  LicenseName=matlab@flex Total=2 Remote=yes
  $ a=$(sbatch --parsable -o /dev/null -L matlab@flex:2 --wrap 'sleep 600'); b=$(sbatch --parsable -o /dev/null -L matlab@flex --wrap true)
  $ wait_reason $b Licenses; adm modify resource matlab set count=12; wait_state $b COMPLETED; scancel $a
  $ adm modify resource matlab set allowed=101
   You can not allocate more than 100% of a resource
  [1]

Renaming, deleting and loading.

  $ adm modify user alice set NewName=alicia; sacctmgr -nP show problems
  ||alicia|User does not have a uid
  $ adm delete account lab; sacctmgr -nP show account withdeleted format=Account | xargs; sacctmgr -nP show user format=User
  lab root
  root
  $ printf 'Cluster - test\r\nAccount - one\r\nAccount - two:MaxJobs=x\r\n' >bad.cfg; adm load bad.cfg; sacctmgr -nP show account one
   bad.cfg: line 3: Invalid value for MaxJobs (x)
   Nothing was loaded.
