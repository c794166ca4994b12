A reservation may hold some of a node's GPUs.

  $ cluster_up <<EOF
  > GresTypes=gpu,shard,scratch
  > NodeName=a[1-2] CPUs=8 RealMemory=1000 Gres=gpu:a100:4,shard:4
  > NodeName=c1 CPUs=8 RealMemory=1000 Gres=scratch:4
  > NodeName=t1 CPUs=8 RealMemory=1000 Gres=gpu:t4:2
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ make() { scontrol create reservation ReservationName=$1 StartTime=now Duration=60 Users=alice "${@:2}" >/dev/null && show $1; }
  $ show() { scontrol show reservation $1 | field Nodes CoreCnt TRES | xargs; }
  $ job() { as alice sbatch --parsable -o /dev/null -t 5 "$@" --wrap 'sleep 600'; }
  $ sees() { as alice srun -Q -t 1 "$@" sh -c 'echo $SLURMD_NODENAME:$CUDA_VISIBLE_DEVICES'; }

It leaves out those that jobs hold. Its jobs get only its GPUs, and other jobs get neither them nor shares of them.

  $ first=$(job -w a1 --gres=gpu:1); wait_state $first RUNNING
  $ make r Nodes=a1 TRES=cpu=2,gres/gpu:a100=2
  Nodes=a1 CoreCnt=2 TRES=cpu=2,gres/gpu:a100=2,gres/gpu=2
  $ sees --reservation=r --gres=gpu:2; sees -w a1 --gres=gpu:1; sees -w a1 --gres=shard:1
  a1:1,2
  a1:3
  a1:3
  $ job --reservation=r --gres=gpu:3
  sbatch: error: Batch job submission failed: Requested node configuration is not available
  [1]
  $ late=$(job -w a1 --gres=gpu:2); cluster kill controller; cluster start controller; show r
  Nodes=a1 CoreCnt=2 TRES=cpu=2,gres/gpu:a100=2,gres/gpu=2
  $ wait_reason $late Resources
  $ make s Nodes=a1 TRES=gres/gpu=2
  Error creating the reservation: Requested nodes are busy
  [1]
  $ scontrol update ReservationName=r TRES=gres/gpu=1; wait_state $late RUNNING
  Reservation updated.
  $ scancel $first $late; wait_empty; scontrol delete ReservationName=r

Without nodes it takes as few as will do, and one core of each unless told otherwise.

  $ make r TRES=gres/gpu:a100=6; make s TRES=gres/gpu=2
  Nodes=a[1-2] CoreCnt=2 TRES=cpu=2,gres/gpu:a100=6,gres/gpu=6
  Nodes=t1 CoreCnt=1 TRES=cpu=1,gres/gpu:t4=2,gres/gpu=2
  $ scontrol delete ReservationName=s; make s NodeCnt=3 TRESPerNode=cpu=2,gres/gpu=1
  Nodes=a[1-2],t1 CoreCnt=6 TRES=cpu=6,gres/gpu:a100=2,gres/gpu:t4=1,gres/gpu=3
  $ make t TRES=gres/gpu=2; make t TRES=gres/scratch=1; make t TRES=gres/gpu=1 Flags=REPLACE
  Error creating the reservation: Requested nodes are busy
  Error creating the reservation: Invalid generic resource (gres) specification
  scontrol: error: only whole devices can be reserved, and no node has any of scratch
  scontrol: error: REPLACE and REPLACE_DOWN cannot go with Nodes, devices, STATIC_ALLOC or MAINT.  No reservation created.
  [1]
