The listings that third-party clients ask for, as they spell them.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=side Nodes=n2 DenyAccounts=guest
  > DefMemPerCPU=100
  > EOF
  $ US=$'\x1f'; RS=$'\x1e'; visible() { tr "$US$RS" '^~'; }
  $ as alice sbatch -Q -J run-id -A lab -w n1 -t 30 --comment=rule --wrap 'srun sleep 300'; eventually 'squeue -s | grep -F 1.0'
  $ as alice sbatch -Q -W -J run-id -A lab -w n2 --mem=512 -t 5 --wrap 'srun false'
  [1]
  $ as alice sbatch -Q -H -a 1-2 --wrap true

Nextflow

  $ squeue --noheader -o '%i %t' -t all -p main -u alice
  2 F
  3_[1-2] PD
  1 R

Snakemake

  $ sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State --starttime "$(date -d '2 days ago' +%Y-%m-%dT%H:00)" --endtime now --name run-id
  1|RUNNING
  2|FAILED
  $ squeue --format='%i|%T' --states=all --noheader --name run-id
  2|FAILED
  1|RUNNING
  $ scontrol show config | grep -E '^(MinJobAge|MaxArraySize) ' | tr -s ' '
  MaxArraySize = 10000001
  MinJobAge = 300 sec
  $ sacct -nu alice -o Account%256 | head -n 1 | awk '{print length, $1}'; sacct -j 2 -n -X -o nodelist%-256 | awk '{print length, index($0, "n2")}'
  257 lab
  257 1
  $ sinfo -o %P | xargs; scontrol show partition | field PartitionName | xargs; sacct -j 2.0 --format=Reason --noheader | wc -l
  PARTITION main* side
  PartitionName=main PartitionName=side
  1
  $ sacct --name=run-id --parsable2 --noheader --format=JobID,JobName,Comment,Elapsed,TotalCPU,NNodes,NCPUS,MaxRSS,ReqMem | grep '^2[|.][^b]'
  2\|run-id\|\|00:00:\d\d\|00:00\.\d{3}\|1\|1\|\|512M (re)
  2\.0\|false\|\|00:00:\d\d\|00:00\.\d{3}\|1\|1\|\d+[KM]\| (re)

Open OnDemand

  $ fields=$(printf "%s:$US," Account JobID BatchHost MinCpus NumCPUs MinTmpDisk NumNodes EndTime Dependency Feature ArrayJobID GroupName GroupID OverSubscribe Sockets JobArrayID Cores Name Threads Comment ArrayTaskID TimeLimit TimeLeft MinMemory TimeUsed ReqNodes NodeList Command Contiguous QOS Partition PriorityLong Reason StartTime StateCompact State UserName UserID Reservation SubmitTime WCKey Licenses ExcNodes CoreSpec Nice SchedNodes SCT WorkDir tres-alloc tres-per-node)
  $ squeue --all --states=all --noconvert -O "${fields%,}" -u alice -j 2 -M test | awk -F"$US" '{print NF, $1, $24, $49}' | mask
  1 CLUSTER: test
  51 ACCOUNT MIN_MEMORY TRES_ALLOC
  51 lab 512M cpu=1,mem=512M,node=1,billing=1
  $ sinfo '-aho %F/%C' -M test; sinfo -ahNO nodehost:100,gres:512,gresused:512,statelong -p side | xargs; sinfo -ho "$RS%c$US%n$US%f" | visible
   1/1/0/2/1/7/0/8
  n2 (null) (null) idle
  ~4^n1^ib
  ~4^n2^ib
  $ scontrol show part -o -M test | tr ' ' '\n' | grep -vE '^\w+=.+'; scontrol show part -o | field AllowAccounts DenyAccounts TRES
  AllowAccounts=ALL
  DenyAccounts=guest
  TRES=cpu=8,mem=8000M,node=2,billing=8
  TRES=cpu=4,mem=4000M,node=1,billing=4
  $ scontrol release 3_1 -M test; scontrol hold 3_2 -M test; wait_state 3_1 COMPLETED
  $ sacct -P --delimiter "$US" -n --units G --allocations -o User,Group,JobId,JobName,ReqMem,AllocCPUS,ReqCPUS,Timelimit,State,TotalCPU,MaxRSS,Partition,Submit,Start,End,ReqTRES --state F -S now-1day -E now -M test | visible | mask
  alice^physics^2^run-id^0.50G^1^1^00:05:00^FAILED^00:00:00^^main^TIME^TIME^TIME^billing=1,cpu=1,mem=0.50G,node=1

Prometheus exporters

  $ squeue -a -r -h '-o %A,%T,%r' --states=all -j 1,2; squeue -a -r -h '-o %A|%a|%T|%C' -j 1; squeue -a -r -h -o%P --states=PENDING
   2,FAILED,NonZeroExitCode
   1,RUNNING,None
   1|lab|RUNNING|1
  main
  $ sinfo -h -o%R,%C; sinfo -h '-o %C'; sinfo -h '-o %D,%T'; sinfo -h -N -O NodeList,AllocMem,Memory,CPUsState,StateLong | head -n 1 | xargs
  main,1/7/0/8
  side,0/4/0/4
   1/7/0/8
   1,mixed
   1,idle
  n1 100 4000 1/3/0/4 mixed
  $ squeue --states=all -h -r -j 1 -o '{"a": "%a", "id": %A, "end_time": "%e", "u": "%u", "state": "%T", "p": "%P", "cpu": %C, "mem": "%m", "array_id": "%K", "r": "%R"}' | jq -c '[.id, .cpu, .mem, .array_id, .r]'
  [1,1,"100M","N/A","n1"]
  $ sinfo -h -p side -o '{"s": "%T", "mem": %m, "n": "%n", "l": "%O", "p": "%R", "fmem": "%e", "cstate": "%C", "w": %w}' | jq -c '[.mem, .w, .cstate]'
  [4000,1,"0/4/0/4"]

MATLAB and Cromwell

  $ squeue -j 1,3 --states=all --Format=jobarrayid,state --noheader --array | xargs; scontrol show hostname 'n[1-2]' | xargs
  3_1 COMPLETED 3_2 PENDING 1 RUNNING
  n1 n2
  $ scancel -v 1; scancel 3 --clusters=all; wait_empty
  scancel: Terminating job 1
