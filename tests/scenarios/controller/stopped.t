A command's status tells the truth, however long the controller stands still.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ controller=$(cluster pids controller); kill -STOP $controller
  $ sbatch -H -J once --wrap true >answer 2>&1 & sleep 15; scontrol ping | grep -o 'is [A-Z]*'
  is DOWN
  $ kill -CONT $controller; wait $!; echo "status $?"; cat answer; squeue -h -o %j
  status 0
  Submitted batch job 1
  once

Commands wait out a restart in silence.

  $ cluster kill controller; sbatch -H -J later --wrap true >answer 2>&1 & sleep 1; cluster start controller
  $ wait $!; cat answer; squeue -h -S i -o %j | xargs
  Submitted batch job 2
  once later

Where no cluster was started they do not wait.

  $ SLUICE_SOCKET=$PWD/none timeout 10 squeue 2>&1 | grep -o 'Unable to contact slurm controller'
  Unable to contact slurm controller
