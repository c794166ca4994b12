A job has a priority in each of its partitions.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000 Gres=scratch:10
  > GresTypes=scratch
  > Licenses=solver:4
  > PartitionName=low Nodes=ALL Default=YES PriorityJobFactor=1
  > PartitionName=high Nodes=n1 PriorityJobFactor=4
  > DefMemPerCPU=100
  > PriorityWeightPartition=10000
  > PriorityWeightJobSize=1000
  > PriorityWeightTRES=CPU=4000,Mem=100,Node=10,GRES/scratch=-200,License/solver=40
  > EOF
  $ job() { sbatch -Q -o /dev/null "$@" --wrap 'sleep 600'; }
  $ job -n8; wait_state 1 RUNNING
  $ job -n3; job -n2 -p low,high; job -N2 --mem=1000; job --priority=77; job --gres=scratch:5 -L solver
  $ job -H; job -d afterok:1; job --begin=now+1hour
  $ sprio -o '%i %r %Y %J %P %T'
  JOBID PARTITION PRIORITY JOBSIZE PARTITION TRES
  2 low 4446 438 2500 cpu=1500,mem=4,node=5
  3 low 3882 375 2500 cpu=1000,mem=2,node=5
  3 high 12390 375 10000 cpu=2000,mem=5,node=10
  4 low 4160 625 2500 cpu=1000,mem=25,node=10
  5 low 77 0 0 
  6 low 3278 312 2500 cpu=500,mem=1,node=5,gres/scratch=-50,license/solver=10
  $ squeue -h -j3 -o '%P %Q'; squeue -h -P -j3 -S -p -o '%P %Q'; sprio -h -p high -o '%i %r'
  low,high 12390
  high 12390
  low 3882
  3 high
  $ sprio -n -j2,4 -S -y
            JOBID PARTITION PRIORITY   JOBSIZE    PARTITION  TRES                
                2 low       0.00000103 0.4375000  0.2500000  cpu=0.38,mem=0.04,no
                4 low       0.00000096 0.6250000  0.2500000  cpu=0.25,mem=0.25,no
  $ sprio -w
            JOBID PARTITION   PRIORITY       SITE    JOBSIZE  PARTITION                 TRES
          Weights                               1       1000      10000 CPU=4000,Mem=100,Nod
  $ sprio -j99; sprio -jx
  Unable to find jobs matching user/id(s) specified
  sprio: error: Invalid job id: x
  [1]

A release by an administrator undoes a priority that was set outright.

  $ scontrol release 5; sprio -h -j5 -o %Y
  3318
