What steps used, task by task, and what seff makes of it.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ cat >task <<'EOF'
  > #!/bin/sh
  > dd if=/dev/zero of=/dev/null bs=$((20 + 20 * SLURM_PROCID))M count=1 2>/dev/null
  > EOF
  $ chmod a+rx task; as alice sbatch -Q -W -N2 -n2 --wrap 'head -c 5M /dev/zero >/dev/null; srun ./task'
  $ sacct -j 1.0 -nP -o MaxRSSNode,MaxRSSTask,MaxDiskRead,MaxDiskReadNode,MaxDiskWrite,MaxDiskWriteTask,AveDiskWrite,TRESUsageOutMinNode
  n2\|1\|40\.\d\dM\|n2\|40\.00M\|1\|30\.00M\|energy=n\d,fs/disk=n1 (re)
  $ sacct -j 1.0 -nP --units=M -o MaxRSS,AveRSS; sacct -j 1.0 -nP -o TRESUsageInTot; sacct -j 1.batch -nP -o MaxDiskWrite,MaxRSSNode
  4\d(\.\d\d)?M\|3\d(\.\d\d)?M (re)
  cpu=00:00:0\d,energy=0,fs/disk=629\d{5},mem=6\d+[KM],pages=\d+,vmem=\w+ (re)
  5\.\d\dM\|n1 (re)
  $ seff 1
  Job ID: 1
  Cluster: test
  User/Group: alice/physics
  State: COMPLETED (exit code 0)
  Nodes: 2
  Cores per node: 1
  CPU Utilized: 00:00:0\d (re)
  CPU Efficiency: \d+\.\d\d% of 00:00:\d\d core-walltime (re)
  Job Wall-clock time: 00:00:\d\d (re)
  Memory Utilized: 6\d\.\d\d MB \(estimated maximum\) (re)
  Memory Efficiency: 3\d\.\d\d% of 200\.00 MB \(100\.00 MB/core\) (re)

The processes of one task add up, unless sampling is off.

  $ hold='dd if=/dev/zero bs=30M count=1 2>/dev/null | sleep 2.5'
  $ sbatch -Q --wrap "$hold & $hold; wait"; sbatch -Q --acctg-freq=task=0 --wrap "$hold & $hold; wait"; sluice wait 2 3
  $ sacct -j 2.batch,3.batch -nP --units=M -o MaxRSS,MaxVMSize
  [67]\d(\.\d\d)?M\|\d+(\.\d\d)?M (re)
  3\d(\.\d\d)?M\|0 (re)

seff on tasks, on jobs that have not run, and on mistakes.

  $ sbatch -Q -W -a 1-2 --mem=1G --wrap 'exit $SLURM_ARRAY_TASK_ID'; seff 4_1 | grep -v '^CPU\|Wall\|Utilized'; seff 4 | sed -n 2p
  Job ID: 5
  Array Job ID: 4_1
  Cluster: test
  User/Group: root/root
  State: FAILED (exit code 1)
  Cores: 1
  Memory Efficiency: 0\.\d\d% of 1\.00 GB \(1\.00 GB/node\) (re)
  Array Job ID: 4_2
  $ sbatch -Q -H --wrap true; seff 6 | tail -3
  State: PENDING
  Cores: 1
  Efficiency not available for jobs in the PENDING state.
  $ seff 1.0; seff; seff 99
  seff: error: Invalid job id: 1.0
  seff: error: name one job, as in: seff 12
  Job not found.
  [2]
