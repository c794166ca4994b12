Nodes find their processors with hwloc, and their GPUs through NVML and the kernel's files.

  $ source $SCENARIO_DIR/host.sh
  $ export HWLOC_SYNTHETIC="pack:2 l3:2 core:2 pu:1"
  $ hardware() { slurmd -C "$@" | sed -E '/^UpTime=[0-9]+-[0-9:]{8}$/d; s/NodeName=[^ ]* //; s/ RealMemory=[0-9]+//'; }
  $ hardware
  CPUs=8 Boards=1 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=1
  $ hardware --parameters l3cache_as_socket
  CPUs=8 Boards=1 SocketsPerBoard=4 CoresPerSocket=2 ThreadsPerCore=1
  $ slurmd -C -D 2>&1 | grep -c 'take no other options'
  1

AMD's and Intel's need no library.

  $ drm 0 0x8086 0x0bd5; drm 1 0x1234 0x1111
  $ hardware | tail -1
  Found gpu:intel_0bd5:1 with Autodetect=oneapi (Substring of gpu name may be used instead)
  $ drm 2 0x1002 0x740f; put sys/class/drm/renderD130/device/product_name 'AMD Instinct MI210'
  $ hardware | tail -1
  Found gpu:amd_instinct_mi210:1 with Autodetect=rsmi (Substring of gpu name may be used instead)

NVIDIA's are numbered by their bus, whatever their files.

  $ nvidia 0 2 'NVIDIA A100-SXM4-40GB' 0-3; nvidia 1 0 'NVIDIA A100-SXM4-40GB' 4-7; nvidia 2 1 'Tesla T4' 4-7
  $ put nvml/0/links 17 17 99; put nvml/1/links 16 16
  $ hardware
  CPUs=8 Boards=1 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=1 Gres=gpu:nvidia_a100-sxm4-40gb:2,gpu:tesla_t4:1
  Found gpu:nvidia_a100-sxm4-40gb:2,gpu:tesla_t4:1 with Autodetect=nvml (Substring of gpu name may be used instead)
  $ LD_LIBRARY_PATH= hardware | tail -1
  Found gpu:nvidia_a100-sxm4-40gb:2,gpu:tesla_t4:1 with Autodetect=nvidia (Substring of gpu name may be used instead)

With no configuration at all, they are the cluster's.

  $ env -u SLURM_CONF sluice up --quiet --dir $CLUSTER_DIR/own
  $ SLUICE_SOCKET=$CLUSTER_DIR/own/sluice.sock sinfo -h -o %G
  gpu:nvidia_a100-sxm4-40gb:2(S:0-1),gpu:tesla_t4:1(S:1)
  $ sluice down --quiet --dir $CLUSTER_DIR/own

AutoDetect fills in gres.conf. These nodes' definitions differ from the processors, so that no task is bound.

  $ printf '%s\n' 'NodeName=amd AutoDetect=rsmi' AutoDetect=nvml >$CLUSTER_DIR/gres.conf
  $ cluster_up <<EOF
  > GresTypes=gpu,shard
  > NodeName=g1 Sockets=2 CoresPerSocket=2 RealMemory=1000 Gres=gpu:a100:2,gpu:t4:1,shard:6
  > NodeName=amd CPUs=2 RealMemory=1000 Gres=gpu:1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > MaxNodeCount=3
  > EOF
  $ sinfo -hN -o '%N %G'
  amd gpu:amd_instinct_mi210:1
  g1 gpu:a100:2(S:0-1),gpu:t4:1(S:1),shard:a100:4(S:0-1),shard:t4:2(S:1)
  $ slurmd -G -N g1 2>&1 | unroot | head -3
  slurmd: Gres Name=gpu Type=a100 Count=1 Index=0 File=/dev/nvidia2 Cores=0-1 CoreCnt=4 Links=-1,2,0
  slurmd: Gres Name=gpu Type=a100 Count=1 Index=1 File=/dev/nvidia0 Cores=2-3 CoreCnt=4 Links=2,-1,0
  slurmd: Gres Name=gpu Type=t4 Count=1 Index=2 File=/dev/nvidia1 Cores=2-3 CoreCnt=4 Links=(null)
  $ see() { srun -Q "$@" env | grep -E '_VISIBLE_|ZE_AFF|STEP_GPUS' | sort | xargs; }
  $ see -G t4:1
  CUDA_VISIBLE_DEVICES=2 SLURM_STEP_GPUS=2
  $ see -w amd -G 1
  ROCR_VISIBLE_DEVICES=0 SLURM_STEP_GPUS=0

A host that joins brings its GPUs, and its processors as its definition says to see them.

  $ source $SCENARIO_DIR/../hosts/loopback.sh; join new "$(token)" --define "Parameters=l3cache_as_socket Weight=9"; wait_node new idle
  $ sinfo -h -n new -o '%z %G'; leave_all; scontrol delete NodeName=new
  4:2:1 gpu:nvidia_a100-sxm4-40gb:2(S:0-3),gpu:tesla_t4:1(S:2-3)

A reconfigure has the nodes look again. Each MIG instance is a GPU, named by its UUID.

  $ put nvml/1/mig '3g.20gb 2' '1g.5gb 9'
  $ put proc/driver/nvidia-caps/mig-minors 'gpu0/gi2/access 21' 'gpu0/gi2/ci0/access 22' 'gpu0/gi9/access 84' 'gpu0/gi9/ci0/access 85' 'gpu1/gi2/access 156'
  $ sed -i 's/Gres=gpu:a100:2.*/Gres=gpu:a100:1,gpu:a100_3g.20gb:1,gpu:1g.5gb:1,gpu:t4:1/' $SLURM_CONF
  $ scontrol reconfigure
  $ eventually 'sinfo -h -n g1 -o %G | grep -F "1g.5gb:1(S:1)"'
  $ slurmd -G -N g1 2>&1 | unroot | field Type File | xargs -n4
  Type=a100 Type=a100_3g.20gb Type=1g.5gb Type=t4
  File=/dev/nvidia2 File=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap21,/dev/nvidia-caps/nvidia-cap22 File=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap84,/dev/nvidia-caps/nvidia-cap85 File=/dev/nvidia1
  $ see -G 1g.5gb:1; see -G t4:1
  CUDA_VISIBLE_DEVICES=MIG-1-1 SLURM_STEP_GPUS=2
  CUDA_VISIBLE_DEVICES=GPU-2 SLURM_STEP_GPUS=3

The controller keeps what was found.

  $ cluster kill g1; cluster kill controller; cluster start controller
  $ sinfo -h -n g1 -o %G
  gpu:a100:1(S:0),gpu:a100_3g.20gb:1(S:1),gpu:1g.5gb:1(S:1),gpu:t4:1(S:1)

A node that has lost a GPU is drained.

  $ printf '%s\n' GresTypes=gpu "NodeName=$(hostname -s) CPUs=2 Gres=gpu:4" 'PartitionName=p Nodes=ALL' >$CLUSTER_DIR/area/slurm.conf
  $ rm $SLUICE_HOST_ROOT/nvml/2/minor
  $ sluice up --quiet --dir $CLUSTER_DIR/other --conf $CLUSTER_DIR/area/slurm.conf 2>/dev/null
  $ SLUICE_SOCKET=$CLUSTER_DIR/other/sluice.sock sinfo -h -o '%T %E'
  inval gres/gpu count reported lower than configured (3 < 4)
  $ sluice down --quiet --dir $CLUSTER_DIR/other
