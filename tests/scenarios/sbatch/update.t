scontrol update sets what sbatch's options set.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF

The streams of a pending job can be changed (U1), and an empty value restores the default (U2).

  $ echo text >in; sbatch -Q -H --wrap 'cat; echo fault >&2'; sbatch -Q -H -i in -o o2 -e e2 --wrap 'cat; echo fault >&2'
  $ scontrol update JobId=1 StdIn=in StdOut=o1 StdErr=e1; scontrol update JobId=2 StdIn= StdOut= StdErr=
  $ scontrol release 1,2; wait_empty; grep . [oe][12] slurm-*
  e1:fault
  o1:text
  slurm-2.out:fault

ReqNodeList may name more nodes than the job needs (U3).

  $ for size in -N1 -n1; do
  >   id=$(sbatch -H --parsable $size -o pool --wrap 'echo $SLURM_JOB_NUM_NODES $SLURM_JOB_NODELIST')
  >   scontrol update JobId=$id 'ReqNodeList=n[2-3]'; scontrol release $id; wait_empty; cat pool
  > done
  1 n2
  1 n2

Sizes, names and times.

  $ id=$(as alice sbatch -H --parsable --mem=100 --wrap true)
  $ as alice scontrol update job=$id numnodes=2 NumTasks=4 CPUsPerTask=2 MinMemoryCPU=50 Feat=ib ExcNodeList=n1 Part=other \
  >   Account=lab QOS=normal Nice Requeue=0 MailType=END MailUser=a@example.org WorkDir=sub StartTime=2037-01-02
  $ scontrol release $id; wait_reason $id BeginTime
  $ scontrol show job $id | field NumNodes NumTasks NumCPUs MinMemoryCPU MinMemoryNode Features ExcNodeList Partition \
  >   Account QOS Nice Requeue MailType MailUser WorkDir EligibleTime | sed "s|$PWD|.|" | xargs -n4
  NumNodes=2-2 NumTasks=4 NumCPUs=8 MinMemoryCPU=50M
  Features=ib ExcNodeList=n1 Partition=other Account=lab
  QOS=normal Nice=100 Requeue=0 MailType=END
  MailUser=a@example.org WorkDir=./sub EligibleTime=2037-01-02T00:00:00

A change that is refused leaves the others undone.

  $ as alice scontrol update job=$id Comment=mine AdminComment=mine
  Access/permission denied for job 5
  [1]
  $ scontrol update job=$id Comment=mine MinMemoryNode=lots
  scontrol: error: Invalid MinMemoryNode value: lots
  [1]
  $ squeue -h -j $id -o %k
  (null)
