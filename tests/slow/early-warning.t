A --signal that is due at the job's start waits until the script has its trap, or its step.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '%s\n' '#!/bin/sh' 'trap "echo warned; exit 0" USR1' 'sleep 50 & wait' >listen; chmod +x listen
  $ sbatch -Q -t1 --signal=B:USR1@90 -o batch listen; srun -Q -t1 --signal=USR1@60 ./listen; wait_empty; cat batch
  warned
  warned
