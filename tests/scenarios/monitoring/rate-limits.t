Row C3: requests can be limited for each user, and one who is throttled is logged without debug logging.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SlurmctldDebug=verbose
  > SlurmctldParameters=rl_enable,rl_bucket_size=3,rl_refill_rate=1,rl_refill_period=3600,rl_log_freq=3600
  > EOF
  $ logged() { grep -rho 'RPC rate limit exceeded.*' $CLUSTER_DIR/run --include='*.log' | sed "s/$(id -u alice)/ALICE/"; }
  $ dropped() { sdiag --json | jq '[.statistics.rpcs_by_message_type[].dropped] | add'; }
  $ for n in 1 2 3; do as alice sbatch --parsable --hold --wrap true; done | xargs
  1 2 3

The fourth command waits, and tries again. Other users and administrators are served.

  $ as alice sbatch --parsable --hold --wrap true >fourth &
  $ eventually '(($(dropped) >= 2))'; cat fourth
  $ as bob squeue -h -o %i | xargs; for n in 1 2 3 4 5; do squeue -h -o %i -j 1; done | xargs
  1 2 3
  1 1 1 1 1
  $ logged
  RPC rate limit exceeded by uid ALICE with REQUEST_SUBMIT_BATCH_JOB

It gets its turn once there is a token, and submits one job.

  $ sed -i 's/rl_refill_period=3600/rl_refill_period=1/' $SLURM_CONF; scontrol reconfigure
  $ wait; cat fourth; squeue -h -o %i | xargs
  4
  1 2 3 4

A value that would shut everybody out is refused.

  $ sed 's/rl_bucket_size=3/rl_bucket_size=0/' $SLURM_CONF >bad.conf; sluice check bad.conf 2>&1 | grep -o 'rl_bucket_size takes.*'
  rl_bucket_size takes a number from 1
  $ sed 's/rl_log_freq=3600/rl_log_freq=-1/' $SLURM_CONF >quiet.conf; sluice check quiet.conf >/dev/null
