A dynamic node takes a new definition, and keeps its drain and the partitions that name it.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > NodeSet=rented Feature=spot
  > PartitionName=main Nodes=n1 Default=YES
  > PartitionName=burst Nodes=rented
  > MaxNodeCount=2
  > ResumeProgram=/bin/true
  > SuspendProgram=/bin/true
  > EOF
  $ scontrol create NodeName=d1 CPUs=2 RealMemory=100 State=CLOUD
  $ scontrol create PartitionName=named Nodes=d1
  $ scontrol update NodeName=d1 State=DRAIN Reason=mine
  $ scontrol create NodeName=d1 CPUs=4 RealMemory=200 Features=spot State=CLOUD Redefine=yes
  $ sinfo -hN -n d1 -o '%R %c %m %f %E' | sort
  burst 4 200 spot mine
  named 4 200 spot mine

Under a job, only what the job does not count on can change.

  $ scontrol update NodeName=d1 State=RESUME
  $ as alice sbatch -Q -p burst --wrap true; wait_state 1 CONFIGURING
  $ scontrol create NodeName=d1 CPUs=1 RealMemory=200 Features=spot State=CLOUD Redefine=yes 2>&1 | grep -o 'node d1 has jobs'
  node d1 has jobs
  $ scontrol create NodeName=d1 CPUs=4 RealMemory=200 Features=spot,arm State=CLOUD Redefine=yes
  $ scontrol reconfigure; sinfo -hN -n d1 -o '%R %c %f'; squeue -ho '%i %T %N'
  burst 4 spot,arm
  1 CONFIGURING d1

It takes an administrator, and a dynamic node.

  $ as alice scontrol create NodeName=d1 CPUs=4 RealMemory=200 Redefine=yes 2>&1 | grep -o 'Invalid user id'
  Invalid user id
  $ scontrol create NodeName=n1 CPUs=4 Redefine=yes 2>&1 | grep -o 'n1 is no dynamic node'
  n1 is no dynamic node
  $ scancel 1
