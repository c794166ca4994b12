ReconfigFlags says which of scontrol's changes to partitions outlast a reconfigure.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES MaxTime=60
  > PartitionName=spare Nodes=ALL
  > ReconfigFlags=KeepPartInfo
  > EOF
  $ partitions() { sinfo -h -o '%R %a %l' | sort; }
  $ scontrol update PartitionName=main State=DOWN MaxTime=10; scontrol delete PartitionName=spare
  $ scontrol create PartitionName=made Nodes=n1; scontrol create PartitionName=gone Nodes=n1; scontrol delete PartitionName=gone
  $ sbatch -QH -p made --wrap true; scontrol reconfigure; partitions
  made up infinite
  main down 10:00
  spare up infinite
  $ scontrol reconfigure; cluster kill controller; cluster start controller; partitions; scancel 1
  made up infinite
  main down 10:00
  spare up infinite
  $ sed -i s/KeepPartInfo/KeepPartState/ $SLURM_CONF; scontrol reconfigure; partitions
  main down 1:00:00
  spare up infinite
  $ sed -i /ReconfigFlags/d $SLURM_CONF; scontrol reconfigure; partitions
  main up 1:00:00
  spare up infinite
