A site's defaults for binding and for copies.

  $ install -d -m 1777 $CLUSTER_DIR/copies; all=$(nproc)
  $ cluster_up <<EOF
  > NodeName=DEFAULT CPUs=$all Sockets=1 CoresPerSocket=$all RealMemory=4000
  > NodeName=n1 CpuBind=Core
  > NodeName=n2
  > PartitionName=loose Nodes=ALL Default=YES CpuBind=none
  > PartitionName=plain Nodes=ALL
  > DefMemPerCPU=100
  > TaskPlugin=task/affinity
  > TaskPluginParam=Threads
  > BcastParameters=DestDir=$CLUSTER_DIR/copies,send_libs
  > BcastExclude=none
  > EOF
  $ usable() { salloc -Q --exclusive --ntasks-per-node=$all "${@:1:$#-1}" srun -N1 -n1 -w n"${!#}" $bind nproc | sed "s/^$all\$/all/"; }

The nodes' CpuBind counts if they agree, then the partition's, then TaskPluginParam. The step's own comes first.

  $ usable -w n1 1; usable -w n2 2; usable -N2 1; usable -p plain -w n2 2; bind=--cpu-bind=none usable -w n1 1
  1
  all
  all
  1
  all
  $ scontrol show node n1 | field CpuBind; scontrol show partition loose | field CpuBind
  CpuBind=cores
  CpuBind=none
  $ scontrol update PartitionName=loose CpuBind=off; usable -w n2 2
  1

Copies go to DestDir with all their libraries, even while the controller is away.

  $ sbatch -Q -o out --wrap 'touch began; until [ -e go ]; do sleep 0.05; done; sbcast /bin/true first; sbcast --send-libs=no /bin/true second; srun --bcast true; touch ended'
  $ eventually 'test -e began'; cluster kill controller; touch go; eventually 'test -e ended'; cluster start controller; cat out
  $ cd $CLUSTER_DIR/copies; ls -d * */* | sed -E 's/slurm_bcast_[^/]*_libs/bcast_libs/; s/slurm_bcast_.*/bcast/'
  first
  first_libs
  first_libs/libc.so.6
  second
  bcast
  bcast_libs
  bcast_libs/libc.so.6
