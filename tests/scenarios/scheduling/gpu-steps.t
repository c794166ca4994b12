Steps share out the GPUs of a job of several nodes, and tasks are told which are theirs.

  $ cat >$CLUSTER_DIR/gres.conf <<EOF
  > NodeName=g[1-2] Name=gpu Type=a100 File=/dev/nvidia[0-1]
  > NodeName=g[1-2] Name=gpu Type=t4 File=/dev/nvidia[2-3]
  > NodeName=amd Name=gpu File=/dev/dri/renderD[128-129] Flags=amd_gpu_env
  > EOF
  $ cluster_up <<EOF
  > GresTypes=gpu,shard,mps
  > NodeName=g[1-2] CPUs=8 RealMemory=8000 Gres=gpu:a100:2,gpu:t4:2,mps:400
  > NodeName=amd CPUs=8 RealMemory=8000 Gres=gpu:2,shard:8
  > PartitionName=main Nodes=g[1-2] Default=YES
  > PartitionName=amd Nodes=amd
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\necho $SLURMD_NODENAME:${CUDA_VISIBLE_DEVICES-none}\n' >seen; chmod +x seen
  $ inside() { salloc -Q $1 bash -c "srun -Q -l $2 ./seen" 2>&1 | sort | cut -d' ' -f2- | xargs -d '\n'; }

A step gets all of the job's, or what it asks for.

  $ inside '-N2 -G6' ''
  g1:0,1,2,3 g2:0,1
  $ inside '-N2 -G6' '-N1 -w g2'
  g2:0,1
  $ inside '-N2 -G6' '-G1'
  g1:0
  $ inside '-N2 -G6' '-G5'
  g1:0,1,2,3 g2:0
  $ inside '-N2 --gpus-per-node=4' '--gres=gpu:t4:1'
  g1:2 g2:2
  $ inside '-N2 -G6' '-G7'
  error: Unable to create step for job *: *the step asks for more of gpu than the job has* (glob)
  $ inside '-n1' '-G1'
  error: Unable to create step for job *: *the job has no gpu* (glob)

What the job says of each task, and its binding, hold for its steps unless they say otherwise.

  $ inside '-n3 --gpus-per-task=2' ''
  g1:0,1 g1:2,3 g2:0,1
  $ inside '-n3 --gpus-per-task=2' '-n1 -G1'
  g1:0
  $ inside '--gres=gpu:2 --ntasks-per-gpu=2' ''
  g1:0 g1:0 g1:1 g1:1
  $ inside '-n2 -G2 --gpu-bind=single:1' ''
  g1:0 g1:1
  $ inside '-n2 -G2 --gpu-bind=single:1' '--tres-bind=gres/gpu:none'
  g1:0,1 g1:0,1

A map counts the step's own GPUs where it names others.

  $ inside '-n2 -G t4:2' '--gpu-bind=map_gpu:1,0'
  g1:3 g1:2
  $ sbatch --gpu-bind=nearest --wrap true
  sbatch: error: Invalid --gpu-bind specification
  [255]

A step without GPUs does not inherit the script's.

  $ sbatch -Q --wait -o out -G2 --wrap './seen; srun --gres=none ./seen; srun --gres=gpu:0 ./seen'; xargs <out
  g1:0,1 g1:none g1:none

MPS uses one GPU of a node at a time, and shards are dealt to tasks.

  $ srun -Q --gres=mps:25 printenv CUDA_VISIBLE_DEVICES CUDA_MPS_ACTIVE_THREAD_PERCENTAGE | xargs
  0 25
  $ first=$(sbatch --parsable -o /dev/null -w g1 --gres=mps:60 --wrap 'sleep 600'); wait_state $first RUNNING
  $ second=$(sbatch --parsable -o /dev/null -w g1 --gres=mps:60 --wrap 'sleep 600'); wait_reason $second Resources
  $ srun -Q -l -p amd -n3 --tres-per-task=gres/shard=2 sh -c 'echo $ROCR_VISIBLE_DEVICES ${CUDA_VISIBLE_DEVICES-none}' | sort
  0: 0 none
  1: 0 none
  2: 1 none
