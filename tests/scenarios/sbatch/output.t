What sbatch prints, and its exit status.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000 TmpDisk=100 Features=ib
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=other Nodes=ALL
  > DefMemPerCPU=100
  > EOF

A success is one line, whatever the options that need no action.

  $ sbatch -H --mail-type=ALL --mail-user=a@example.org -A lab -q normal --wckey=k --acctg-freq=task=5 --profile=task \
  >   --network=x --stepmgr --wait-all-nodes=1 --delay-boot=1 --oom-kill-step=0 --mem-bind=local --wrap true 2>&1
  Submitted batch job 1
  $ sbatch -HQ --wrap true 2>&1; sbatch -HQ --parsable --wrap true 2>&1
  3
  $ sbatch -H -M test --wrap true; sbatch -H --parsable --cluster=all --wrap true
  Submitted batch job 4 on cluster test
  5;test
  $ SLURM_CLUSTERS=elsewhere sbatch --wrap true
  sbatch: error: No cluster 'elsewhere' known by database.
  [1]
  $ sbatch -v -H -J a -J b --wrap true
  sbatch: defined options
  sbatch: -------------------- --------------------
  sbatch: hold                : set
  sbatch: job-name            : b
  sbatch: verbose             : set
  sbatch: wrap                : true
  sbatch: -------------------- --------------------
  sbatch: end of defined options
  Submitted batch job 6
  $ sbatch -V; sbatch --help | grep -e --time=; sbatch --usage | grep -c -e '\[--time=TIME\]'
  slurm 26.05.3
    -t, --time=TIME                  time limit, as MINUTES or [DAYS-]HH:MM:SS
  1

--wait gives the highest exit code of an array's tasks, once all have ended (B1), and 1 for a signal.

  $ sbatch -Q -W -a 1-3%1 --wrap 'touch done$SLURM_ARRAY_TASK_ID; exit $((SLURM_ARRAY_TASK_ID * 5 % 11))'; echo $? done?
  10 done1 done2 done3
  $ sbatch -Q -W --wrap 'kill -KILL $$'
  [1]
  $ SBATCH_WAIT=1 sbatch -Q --wrap 'exit 137'
  [137]

What is refused queues nothing.

  $ scancel -u root; wait_empty
  $ sbatch --mem-update=1 --wrap true
  sbatch: error: --mem-update is not supported by Sluice
  [1]
  $ SLURM_EXIT_ERROR=63 sbatch --context=a --wrap true
  sbatch: error: --context is not supported by Sluice
  [63]
  $ sbatch --share --wrap true
  sbatch: unrecognized option '--share'
  Try "sbatch --help" for more information
  [255]
  $ sbatch -t5 --time-min=10 --wrap true
  sbatch: error: Batch job submission failed: Invalid time-min specification (exceeds job's time or other limits)
  [1]
  $ sbatch --comment="$(printf %5000s)" --wrap true
  sbatch: error: the comment exceeds 4096 bytes
  sbatch: error: Batch job submission failed: Pathname of a file, directory or other parameter too long
  [1]
  $ squeue -h
