A job's --open-mode applies to the files of its steps, and not to the jobs that it submits.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nsrun -o log echo one\nsrun -o log echo two\n' >job
  $ sbatch -Q --wait --open-mode=append job; cat log
  one
  two
  $ sbatch -Q --wait --open-mode=append --wrap 'sbatch -Q --wait job'; cat log
  two
