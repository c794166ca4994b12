What a job gets follows from its partition and its nodes as well as from its options.

  $ cluster_up <<EOF
  > GresTypes=gpu
  > Licenses=cad:3
  > NodeName=g[1-2] Sockets=2 CoresPerSocket=4 RealMemory=1000 Gres=gpu:4
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=wide Nodes=ALL MinNodes=2
  > PartitionName=thin Nodes=g1 MaxCPUsPerNode=1
  > DefMemPerCPU=10
  > EOF
  $ job() { as alice sbatch --parsable -o /dev/null -t 10 "$@" --wrap 'sleep 600'; }
  $ size() {
  >   local id; id=$(job "$@"); wait_state $id RUNNING
  >   scontrol -d show job $id | field NumNodes NumCPUs NumTasks Mem | xargs; scancel $id; wait_empty
  > }

Without --nodes a job has at least the partition's MinNodes, and without --ntasks a task on each node that it got.

  $ size -p wide; size -p wide -n1; size -p wide -w g2 --ntasks-per-node=2; size -G5
  NumNodes=2 NumCPUs=2 NumTasks=2 Mem=10
  NumNodes=2 NumCPUs=2 NumTasks=1 Mem=10
  NumNodes=2 NumCPUs=4 NumTasks=4 Mem=20
  NumNodes=2 NumCPUs=2 NumTasks=2 Mem=10 Mem=10
  $ srun -Q -p wide echo ran; srun -Q -p wide -n1 echo once 2>/dev/null
  ran
  ran
  once

A node's shape is only a filter, unless --nodes is given.

  $ srun -Q --gpus-per-socket=1 --sockets-per-node=2 echo once; srun -Q -N1 --sockets-per-node=2 echo twice
  once
  twice
  twice

An exclusive job has memory for all of its GPUs.

  $ size -G1 --exclusive --mem-per-gpu=100; size -G1 --exclusive --mem-per-gpu=400
  NumNodes=1 NumCPUs=8 NumTasks=1 Mem=400
  NumNodes=1 NumCPUs=8 NumTasks=1 Mem=1000

JobDefaults sets a partition's defaults for GPUs, which hold for a job that gives its tasks too.

  $ scontrol update PartitionName=main JobDefaults=DefCpuPerGPU=3,DefMemPerGPU=50; size -G2 -n2
  NumNodes=1 NumCPUs=6 NumTasks=2 Mem=100
  $ scontrol update PartitionName=main JobDefaults=DefCpuPerGPU=2; scontrol update PartitionName=main JobDefaults=MaxTime=1
  slurm_update error: JobDefaults takes DefCpuPerGPU=COUNT and DefMemPerGPU=SIZE, not MaxTime=1
  [1]
  $ scontrol show partition main | field JobDefaults
  JobDefaults=DefCpuPerGPU=2

A node on which the partition has all the CPUs that it may is busy, not reserved.

  $ wait_state $(job -p thin) RUNNING; sluice why $(job -p thin) | grep '^    '; scancel -u alice; wait_empty
      1 busy

An administrator changes the licenses of a running job.

  $ a=$(job -L cad:3); wait_state $a RUNNING; b=$(job -L cad:2); wait_reason $b Licenses
  $ as alice scontrol update JobId=$a Licenses=cad:1 2>&1 | sed "s/$a/JOB/"
  Access/permission denied for job JOB
  $ scontrol update JobId=$a Licenses=cad:1; wait_state $b RUNNING
  $ scontrol update JobId=$a Licenses=cad:2 2>&1 | sed "s/job $a/job JOB/"
  Invalid license specification for job JOB
  scontrol: error: too few of license cad are free
  $ scontrol update JobId=$a Licenses=; scontrol show licenses | field Used
  Used=2
