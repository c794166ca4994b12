Components from the command line and from the script (B5).

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF
  $ show() { squeue -h -o '%i %j %P %C %l %m' -j "$(sbatch -H --parsable "$@")" | sort; }
  $ show -J both -t5 --mem=300 -p other -n1 : -n2 : -n3 -t7 --mem-per-cpu=10 --wrap true
  1+0 both other 1 5:00 300M
  1+1 both main 2 5:00 300M
  1+2 both main 3 7:00 10M
  $ printf '%s\n' '#!/bin/sh' '#SBATCH -n1' '#SBATCH hetjob' '#SBATCH -n2 -c2' >het.sh; show : -n4 het.sh
  4+0 het.sh main 1 UNLIMITED 100M
  4+1 het.sh main 8 UNLIMITED 100M

If one component is invalid, the whole job is refused.

  $ sbatch -J bad -n1 : -p nope --wrap true
  sbatch: error: invalid partition specified: nope
  sbatch: error: Batch job submission failed: Invalid partition name specified
  [1]
  $ (echo '#!/bin/sh'; yes '#SBATCH hetjob' | head -n 128) | sbatch -J bad
  sbatch: error: a heterogeneous job may have at most 128 components
  [1]
  $ squeue -h -t all -n bad
