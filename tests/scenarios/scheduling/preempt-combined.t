Preemption heeds GPUs, switches, licenses and reservations.

  $ printf 'SwitchName=%s\n' 's1 Nodes=n[1-2]' 's2 Nodes=n[3-4]' 'top Switches=s[1-2]' >$CLUSTER_DIR/topology.conf
  $ cluster_up <<EOF
  > GresTypes=gpu,shard
  > Licenses=cad:1
  > TopologyPlugin=topology/tree
  > PreemptType=preempt/partition_prio
  > PreemptMode=CANCEL
  > NodeName=n[1-4] CPUs=4 RealMemory=1000 Gres=gpu:a100:1,gpu:t4:1,shard:4
  > PartitionName=low Nodes=ALL Default=YES
  > PartitionName=high Nodes=ALL PriorityTier=2
  > DefMemPerCPU=10
  > EOF
  $ job() { sbatch --parsable -o /dev/null -t 10 -J "$@" --wrap 'sleep 600'; }
  $ start() { wait_state $(job "$@") RUNNING; }
  $ left() { squeue -h -t R -S j -o %j | xargs; scancel -u root; wait_empty; }

Only the job that has the GPU, or a share of it, gives way.

  $ start a100 -w n1 -G a100:1; start t4 -w n1 -G t4:1; start cpu -w n1; start urgent -p high -w n1 -G t4:1; left
  a100 cpu urgent
  $ start shard -w n1 --gres=shard:1; start cpu -w n1; start urgent -p high -w n1 --gres=gpu:2; left
  cpu urgent

The victims of a job that wants one switch are under one.

  $ start one -w n1 -c4; start two -p high -w n2 -c4; start three -w n3 -c4; start four -w n4 -c4
  $ start urgent -p high -N2 -c4 --switches=1; left
  one two urgent

Nobody is preempted for a license, or from a reservation that the other job may not use.

  $ start holder -w n1 -c4 -L cad; wait_reason $(job urgent -p high -w n1 -L cad) Licenses; left
  holder
  $ scontrol create reservation ReservationName=r StartTime=now Duration=60 Nodes=n1 Users=root
  Reservation created: r
  $ start inside --reservation=r -c4; wait_reason $(job outside -p high -w n1) 'ReqNodeNotAvail, May be reserved for other job'
  $ squeue -h -t R -o %j; start urgent -p high --reservation=r; left
  inside
  urgent
