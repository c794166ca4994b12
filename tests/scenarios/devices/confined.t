A job can open the files of the detected GPUs that it has, and no others. These stand-ins are /dev/full and /dev/random.

  $ source $SCENARIO_DIR/host.sh
  $ nvidia 0 1 'Tesla T4'; nvidia 1 0 'Tesla V100'
  $ for minor in 0 1; do rm $SLUICE_HOST_ROOT/dev/nvidia$minor; mknod -m 666 $SLUICE_HOST_ROOT/dev/nvidia$minor c 1 $((7 + minor)); done
  $ echo ConstrainDevices=yes >$CLUSTER_DIR/cgroup.conf
  $ cluster_up <<EOF
  > GresTypes=gpu
  > NodeName=g1 CPUs=99 RealMemory=1000 Gres=gpu:t4:1,gpu:v100:1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > TaskPlugin=task/cgroup
  > EOF
  $ open='cd $SLUICE_HOST_ROOT/dev; echo gpus $CUDA_VISIBLE_DEVICES: $(for file in nvidia*; do head -c0 $file 2>/dev/null && echo $file; done)'
  $ for wish in --gpus=v100:1 --gpus=2 --ntasks=1; do as alice srun -Q $wish sh -c "$open"; done
  gpus 0: nvidia0
  gpus 0,1: nvidia0 nvidia1
  gpus :
