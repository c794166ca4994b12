Resized, requeued and delayed jobs, as the queue has them and then as history does.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MinJobAge=300
  > AccountingStorageType=accounting_storage/slurmdbd
  > EOF
  $ adm() { sacctmgr -i "$@" >/dev/null; }
  $ adm add account lab; adm add user alice account=lab; for n in {2..11}; do adm add qos q$n; done
  $ as alice sbatch -Q -W -J shrinks -N2 --wrap 'srun sleep 1; scontrol update job=1 numnodes=1 >/dev/null; srun -N1 -n1 true'
  $ sbatch -Q -J again -q q10 --wrap '[ -n "$SLURM_RESTART_COUNT" ] || { touch began; sleep 600; }'
  $ sbatch -Q -J after -q q11 -d afterok:2 --wrap 'srun true --wrap=secret'
  $ eventually '[[ -e began ]]'; scontrol requeue 2; wait_state 2 PENDING; scontrol update JobId=2 StartTime=now; sluice wait 3
  $ sbatch -Q -W -J '=cmd|"x",y' -a 1-3 --wrap true
  $ show() { sacct -a -nP -o JobID,State,NodeList,AllocCPUS,Reason "$@"; }
  $ show -D | tee before
  1|RESIZING|n[1-2]|2|None
  1.0|COMPLETED|n[1-2]|2|
  1|COMPLETED|n1|1|None
  1.batch|COMPLETED|n1|1|
  1.1|COMPLETED|n1|1|
  2|REQUEUED|n1|1|None
  2.batch|CANCELLED|n1|1|
  2|COMPLETED|n1|1|BeginTime
  2.batch|COMPLETED|n1|1|
  3|COMPLETED|n1|1|Dependency
  3.batch|COMPLETED|n1|1|
  3.0|COMPLETED|n1|1|
  4_1|COMPLETED|n1|1|None
  4_1.batch|COMPLETED|n1|1|
  4_2|COMPLETED|n1|1|None
  4_2.batch|COMPLETED|n1|1|
  4_3|COMPLETED|n1|1|None
  4_3.batch|COMPLETED|n1|1|
  $ sed -i s/MinJobAge=300/MinJobAge=1/ $SLURM_CONF; scontrol reconfigure; eventually '[[ -z $(squeue -h -t all) ]]'
  $ show -D | diff before -

Filters on history. One QOS is not another whose id starts alike.

  $ ids() { sacct -aXnP -o JobID "$@" | xargs; }
  $ ids -q normal; ids -q q10; ids -j 4_2,3; ids -u alice; ids --name AFTER; ids -s RS -j 1,2; ids -N n2 -i 2
  1 1 4_1 4_2 4_3
  2
  3 4_2
  1 1
  3
  1
  1
  $ ids -x "$(sacct -j1 -XnP -o AssocID | uniq)"; ids -F SchedMain,schedsubmit -j 2; ids -F SchedBackfill -j 2; sacct -F Soon
  1 1
  2
  
  sacct: error: Invalid job flag Soon
  [1]
  $ sacct -j 2 -XnP -s RQ -o State,Restarts; as bob sacct -j 3 -nP -o SubmitLine
  REQUEUED|0
  sbatch -Q -J after -q q11 -d afterok:2 ...
  
  srun true ...

A pending job has the reason that squeue gives.

  $ scontrol update PartitionName=main State=DOWN; p=$(sbatch --parsable --wrap true); sacct -XnP -R partitiondown -o Reason; scancel $p
  PartitionDown

Amendments.

  $ as alice sacctmgr -i modify job where jobid=1 set comment='by Alice' derivedexitcode=768 | mask
   Modified jobs...
    1 submitted at TIME
  $ adm modify job where user=alice set admincomment=seen newwckey=grant; sacct -j1 -XnP -o Comment,DerivedExitCode,AdminComment,WCKey | tail -1
  by Alice|3:0|seen|grant
  $ as alice sacctmgr -i modify job where jobid=2 set comment=x; as alice sacctmgr -i modify job where jobid=1 set admincomment=x
   Error with request: Access/permission denied
   Error with request: Access/permission denied
  [1]
  $ echo n | sacctmgr modify job where jobid=2 set comment=x >/dev/null; adm modify job set comment=x; adm modify job where jobid=99 set comment=x
   Say which jobs, with JobID, User, WCKey, StartTime or EndTime
  [1]
  $ sacct -j2 -XnP -o Comment
  

Exports.

  $ sluice export -X -j 4_1,3 -o JobID,JobName,AllocCPUS,AllocTRES,Comment
  JobID,JobName,AllocCPUS,AllocTRES,Comment
  3,after,1,"billing=1,cpu=1,mem=100M,node=1",
  4_1,"'=cmd|""x"",y",1,"billing=1,cpu=1,mem=100M,node=1",
  $ sluice export --jsonl -X -j 4_1 -o JobID,JobName,AllocCPUS,Comment,jobid
  {"JobID":"4_1","JobName":"=cmd|\"x\",y","AllocCPUS":1,"Comment":null}
  $ sluice export -a --jsonl -o ALL | jq -s length; sluice export -X -s RQ -n -o JobID; sluice export -j 99 -o JobID
  17
  2
  JobID
