sbatch as workflow tools and portals call it.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF

Nextflow.

  $ printf '%s\n' '#!/bin/bash' '#SBATCH -J nf-task' '#SBATCH -o .command.log' '#SBATCH --no-requeue' \
  >   '#SBATCH --signal B:USR2@30' '#SBATCH -c 2' '#SBATCH -t 01:00:00' '#SBATCH --mem 100M' '#SBATCH -p other' \
  >   'echo $SLURM_JOB_NAME $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $SLURM_JOB_PARTITION' >.command.run
  $ sbatch .command.run 2>&1; wait_empty; sbatch <.command.run 2>&1; wait_empty; cat .command.log
  Submitted batch job 1
  Submitted batch job 2
  nf-task 2 100 other

Snakemake.

  $ sbatch --parsable --job-name 0b1c-uuid --output "$PWD/logs/rule/%j.log" --export=ALL --comment rule_a -A lab -p main \
  >   -t 10 --mem 100 -D "$PWD" --clusters test -C ib --qos normal --nodes 1 --ntasks 2 --ntasks-per-node 2 --requeue \
  >   --exclude n1,n3 --array=1-1 --wrap='echo $SLURM_NTASKS $SLURMD_NODENAME' 2>&1; wait_empty; cat logs/rule/*.log
  3;test
  2 n2

Open OnDemand, which puts -M last.

  $ printf '#!/bin/sh\necho $A ${B-unset}\n' | A=1 B=2 sbatch -H --no-requeue -D "$PWD" --mail-user a@example.org \
  >   --mail-type BEGIN,END -J portal -i /dev/null -o ood.out -e ood.err -p main --priority 10 --begin 2020-01-02T03:04:05 \
  >   -A lab -t 00:10:00 -a 1 --qos normal -n 1 -d after:1:2,afterok:3 --export A,HOME --parsable -M test 2>&1 | tee id
  4;test
  $ scontrol release "$(cut -d';' -f1 id)"; wait_empty; cat ood.out
  1 unset

MATLAB and Cromwell.

  $ printf '#!/bin/sh\necho $SLURM_JOB_NAME\n' >worker.sh; sbatch --job-name=Job1 --output=matlab.log --export=NONE worker.sh 2>&1
  Submitted batch job 5
  $ sbatch -J cromwell -D "$PWD" -o stdout -e stderr -t 5 -p main -n 2 --mem-per-cpu=80 --wrap 'echo $SLURM_MEM_PER_CPU' 2>&1
  Submitted batch job 6
  $ wait_empty; cat matlab.log stdout
  Job1
  80
