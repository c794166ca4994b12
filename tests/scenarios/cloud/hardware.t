A controller on premises, with a key, that takes no node's definition on trust.

  $ . $SCENARIO_DIR/cloud.sh; . $SCENARIO_DIR/../devices/host.sh
  $ nvidia 0 0 'NVIDIA A100-SXM4-40GB' 0; nvidia 1 1 'NVIDIA A100-SXM4-40GB' 0
  $ cloud set "$(jq -n '{variables: {SLUICE_HOST_ROOT: env.SLUICE_HOST_ROOT}}')"
  $ cloud key >$CLUSTER_DIR/key.json
  $ cloud_up KeyFile=key.json MetadataHost=127.0.0.1:1 ControllerAddress=127.0.0.1:6817 <<EOF
  > SlurmctldPort=6817
  > CloudNodeSet=big Template=plain MaxNodes=2 MachineTypes=n2-custom-2048-90000000 Exclusive=yes
  > CloudNodeSet=gpu Template=plain MaxNodes=3 MachineTypes=a2-highgpu-2g Sockets=1 CoresPerSocket=2 RealMemory=500
  > PartitionName=big Nodes=big
  > PartitionName=gpu Nodes=gpu
  > EOF
  $ sluice down -q --dir $CLUSTER_DIR/run; nsenter --target $stand_in --net sluice up -q --conf $SLURM_CONF --dir $CLUSTER_DIR/run

Jobs are fitted to the machine type, until the set's first VM reports what it has.

  $ sinfo -h -p big -o %z; srun -Q -p big true; sinfo -h -e -p big -o %c | sort -u | sed "s/^$(nproc)$/as found/"; cloud events
  1:1024:2
  as found
  made 1 n2-custom-2048-90000000 in east1-a

Jobs that were given GPUs before any was known get one each.

  $ see='echo $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES >gpu-$SLURM_JOB_ID'
  $ for job in 1 2; do sbatch -Q -p gpu -w test-gpu-0 -G1 --wrap "$see; $until_go"; done
  $ eventually '[[ $(cat gpu-* | wc -l) == 2 ]]'; sort gpu-*
  test-gpu-0 0
  test-gpu-0 1

The set's other VMs are expected to be the same, so their joining changes no definition.

  $ sinfo -h -e -p gpu -o '%N %G'
  test-gpu-[0-2] gpu:nvidia-tesla-a100:2(S:0)
  $ since=$(sluice events --once --json | jq -r .id | tail -1); rm gpu-*
  $ for job in 1 2; do sbatch -Q -p gpu -w test-gpu-1 -G1 --wrap "$see; $until_go"; done
  $ eventually '[[ $(cat gpu-* | wc -l) == 2 ]]'; sort gpu-*
  test-gpu-1 0
  test-gpu-1 1
  $ sluice events --once --json --after $since | jq -r .kind | sort -u | grep -e ^cluster -e ^node
  node.state
  $ cloud violations
