squeue forgets a job after MinJobAge. Its record stays, a dependency on it resolves, and its secrets go.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MinJobAge=1
  > EOF
  $ printf '#!/bin/sh\n# script-secret\nexit $SLURM_ARRAY_TASK_ID\n' >job.sh
  $ TOKEN=environment-secret sbatch -Q -a 0-1 job.sh; sbatch -Q --wrap true
  $ eventually 'sacct -nXP -o State | xargs | grep -c "COMPLETED.*COMPLETED" && [[ -z $(squeue -h -t all) ]]'; squeue -j 1
  slurm_load_jobs error: Invalid job id specified
  [1]
  $ sacct -j 1 -nXP -o JobID,State | sort
  1_0|COMPLETED
  1_1|FAILED
  $ sbatch -W -Q -d afterok:1_0,afternotok:1 -o late --wrap 'echo ran'; cat late
  ran
  $ wait_reason $(sbatch --parsable -d afterok:1 --wrap true) DependencyNeverSatisfied
  $ scontrol write batch_script 1 - 2>/dev/null | grep -c secret
  0
  [1]
  $ store=$(find $CLUSTER_DIR/run -name '*.db'); stat -c %a $store
  600
  $ python3 -c "import sqlite3; print(sum(b'-secret' in row[0] for row in sqlite3.connect('$store').execute('select bytes from blobs')))"
  0
