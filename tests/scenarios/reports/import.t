sluice import takes the files in slurm/, which Slurm 22.05 wrote.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > PriorityType=priority/multifactor
  > PriorityDecayHalfLife=0
  > PriorityUsageResetPeriod=NONE
  > EOF
  $ export TZ=UTC; cp $SCENARIO_DIR/slurm/* .
  $ sluice import --dry-run jobs.txt site.cfg qos.txt | sed 's/and [0-9]*/and N/'; sacctmgr -nP show qos Format=Name
  The files are sound: 12 jobs, and N records of accounts.
  Passed over, since they have not ended: 2 jobs.
  normal

A bad line is named, and nothing of any file is kept.

  $ bad() { sed "$1" ${2:-jobs.txt} >bad.txt; sluice import site.cfg qos.txt jobs.txt bad.txt 2>&1 | head -1; }
  $ bad '6s/FAILED/FALIED/'; bad '6s/|main|/|/'; bad 6d; bad '1s/|Start|/|Begin|/'; bad 1d; bad '6s/|1799070073|/|1699070073|/'
  sluice: error: bad.txt:6: State cannot be 'FALIED'
  sluice: error: bad.txt:6: it has 35 values, and the header 36
  sluice: error: bad.txt:6: step 3.batch does not follow its job
  sluice: error: bad.txt:1: the header lacks Start; add that to sacct's --format
  sluice: error: bad.txt:1: this is neither a file of sacctmgr dump, nor the header of sacct -P or of sacctmgr -P show qos with '|' between its names
  sluice: error: bad.txt:6: the job's End is before its Start
  $ bad "s/'test'/'other'/" site.cfg; bad '3s/|100|/|much|/' qos.txt | grep -c 'bad.txt: line 3'
  sluice: error: bad.txt is of cluster other, and this is test; change ClusterName, or the file's Cluster line
  1
  $ tr '\n' '\r' <jobs.txt >cr.txt; bad '' cr.txt
  sluice: error: bad.txt:1: its lines end in CR alone; save it with LF or CRLF
  $ sacct -anP -S 2020-01-01 -E 2030-01-01; sacctmgr -nP show qos Format=Name
  normal

Accounts, jobs and steps come over while a job runs, and a second run adds nothing.

  $ job=$(sbatch --parsable -o /dev/null --wrap 'sleep 600'); wait_state $job RUNNING
  $ sluice import jobs.txt site.cfg qos.txt | sed 's/and [0-9]*/and N/'
  Imported: 12 jobs, and N records of accounts.
  Passed over, since they have not ended: 2 jobs.
  Job ids go on from 17.
  $ sed -i '1s/.*/\U&/; 1s/^/\xef\xbb\xbf/; s/$/\r\n/' all-fields.txt
  $ sluice import jobs.txt site.cfg qos.txt all-fields.txt
  Imported: 0 jobs, and 0 records of accounts.
  Passed over, since they are here already: 22 jobs.
  Passed over, since they have not ended: 2 jobs.
  Job ids go on from 17.
  $ squeue -h -o %T; scancel $job; sbatch --parsable -H --wrap true
  RUNNING
  17
  $ sacctmgr -nP show qos high Format=Priority,Preempt,PreemptMode,Flags,UsageFactor,GrpJobs,MaxWall,MaxTRESPU,MaxJobsPU
  100|normal|requeue|DenyOnLimit|2.000000|10|02:00:00|cpu=16|5
  $ sacctmgr -nP show association Account=phys Format=User,ParentName,Share,GrpTRES
  |science|3|cpu=20
  alice||1|
  bob||1|

sacct prints the jobs that ran as Slurm's did, and their steps' usage.

  $ fields=JobID,JobIDRaw,User,Account,Partition,QOS,WCKey,State,Submit,Start,End,Timelimit,NodeList,ReqTRES,AllocTRES,Comment
  $ slurm() { sed 's/pipe|name/x/' jobs.txt | python3 -c 'import csv, sys
  > for row in csv.DictReader(sys.stdin, delimiter="|"):
  >     if "." not in row["JobID"] and int(row["JobIDRaw"]) < 13: print("|".join(row[name] for name in sys.argv[1].split(",")))' $1; }
  $ diff <(slurm $fields | sort) <(SLURM_TIME_FORMAT=%s sacct -nPDX --noconvert -j 2,3,4,6,8,11 -o $fields | sort)
  $ sacct -nP -j 2,6,8,16 -o JobID,JobName,State,ExitCode,NTasks,MaxRSS
  2|two words|COMPLETED|0:0||
  2.batch|batch|COMPLETED|0:0|1|
  2.0|sleep|COMPLETED|0:0|2|1680K
  2.1|dd|COMPLETED|0:0|1|
  6|again|COMPLETED|0:0||
  6.batch|batch|COMPLETED|0:0|1|
  8|pipe|name|FAILED|0:9||
  8.batch|batch|CANCELLED|0:9|1|
  16|never2|CANCELLED by 0|0:0||

Fair share has their billing, with the QOS's factor.

  $ sshare -anP -o Account,User,RawUsage | grep -v root
   bio||24
    bio|alice|0
    bio|carol|24
   science||86
    phys||86
     phys|alice|52
     phys|bob|34
