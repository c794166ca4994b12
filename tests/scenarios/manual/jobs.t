The manual's pages on running jobs, each on a fresh cluster.

  $ . "$SCENARIO_DIR/manual.sh"

  $ fresh_cluster; program fit 'echo fitted $1'
  $ follow batch-jobs.md; wait_empty; cat slurm-*.out | grep -c '^fitted input-'
  100

  $ fresh_cluster
  $ follow parallel-jobs.md | cut -d: -f1 | sort | xargs
  0 1 2 3 4 5 6 7

  $ fresh_cluster FirstJobId=12
  $ sbatch -Q -t 1 --wrap 'until squeue -hj 12 -o %l | grep 2:00:00; do sleep 0.1; done'
  $ sbatch -Q -d afterok:12 -a 1-4 --wrap true; sbatch -Q -H -J sweep job.sh
  $ follow commands.md >said; sacct -nXP -j 12,13,14 -o JobID,State,Timelimit
  12|COMPLETED|02:00:00
  13_1|COMPLETED|UNLIMITED
  13_2|COMPLETED|UNLIMITED
  13_3|COMPLETED|UNLIMITED
  13_4|COMPLETED|UNLIMITED
  14|CANCELLED by 0|Partition_Limit

  $ fresh_cluster 'NodeName=n[1-2] CPUs=2 RealMemory=1000' 'NodeName=n[3-4] CPUs=4 RealMemory=4000'
  $ sbatch -Q -w n3 -c4 -t 60 job.sh; sbatch -Q -N2 -c4 --mem=2G -t 10 job.sh; wait_reason 2 Resources
  $ follow why-and-simulate.md

  $ fresh_cluster 'NodeName=spare'; files_of gpus.md
  $ sluice down -q; sed -i '/^NodeName=g/s/$/ RealMemory=100000/; s/g\[1-4\]/g1/' $SLURM_CONF; sluice up -q --local-nodes
  $ program train 'echo $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER $SLURM_CPUS_ON_NODE'; follow gpus.md
  0,1 PCI_BUS_ID 16

  $ fresh_cluster GresTypes=gpu 'NodeName=g1 CPUs=4 RealMemory=1000 Gres=gpu:4'
  $ program solver 'echo $SLURM_CPU_FREQ_REQ'; program train.sh 'echo $SLURM_GPU_FREQ'
  $ follow frequencies.md 2>said; sluice wait 3; cat slurm-3.out
  2400000
  low-medium:OnDemand
  Submitted batch job 3
  high,memory=low

  $ fresh_cluster; cp "$SCENARIO_DIR/../mpi/pmi2_client.c" program.c
  $ install -D -t $CLUSTER_DIR/include/slurm "$ROOT/src/libpmi2/pmi2.h"
  $ PREFIX=$CLUSTER_DIR follow mpi.md '-lpmi2'; srun -n2 ./a.out | cut -d: -f1 | sort
  0 of 2
  1 of 2

  $ fresh_cluster 'NodeName=n[1-16] CPUs=4 RealMemory=1000' FirstJobId=11; files_of reservations.md
  $ MANUAL_WORDS=students=physics follow reservations.md >said; squeue -hj 11 -o %v
  class
  $ wait_state 14 RUNNING; scontrol show licenses matlab | field Used
  Used=7

  $ fresh_cluster ScronParameters=enable FirstJobId=12 'PartitionName=short Nodes=ALL'; files_of mail-triggers-cron.md
  $ program $SITE/usr/local/sbin/page-admin true; program $SITE/home/ann/save true; sbatch -Q -t 60 job.sh
  $ follow mail-triggers-cron.md | mask
  TRIG_ID RES_TYPE   RES_ID TYPE                                OFFSET USER     FLAGS PROGRAM
        1 node            * down                                     0 root     PERM  DIR/site/usr/local/sbin/page-admin
        2 job            12 time                                  -600 root           DIR/site/home/ann/save now
  $ scrontab $CLUSTER_DIR/jobs.cron; squeue -h -t PD -o '%P %l %j' | sort
  main UNLIMITED ~/bin/poll
  short 10:00 tidy
