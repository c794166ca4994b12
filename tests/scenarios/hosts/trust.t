A compute host speaks only for itself and for users with work on it. A login host speaks for everyone.

  $ . "$SCENARIO_DIR/loopback.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=front Nodes=n1 AllocNodes=login
  > DefMemPerCPU=10
  > EOF
  $ join a "$(token)" --define "CPUs=2"; join login "$(token --login)"
  $ on a as alice sbatch --wrap true
  sbatch: error: node a speaks only for users who have a job on it
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ on login as alice sbatch -w a --wrap 'sleep 100'; wait_state 1 RUNNING
  Submitted batch job 1
  $ on a as alice squeue -h -o %i; on a as bob squeue -h >/dev/null 2>&1
  1
  [1]

It names only a group that the job or the user has.

  $ in_group() { on a setpriv --reuid "$1" --regid "$2" --clear-groups sbatch -Q -H --wrap true; }
  $ in_group alice 0
  sbatch: error: user alice is not in group 0
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ job=$(sbatch --parsable --uid carol --gid physics -w a --wrap 'sleep 100'); wait_state $job RUNNING
  $ in_group carol physics; in_group carol biology

It gets no token, which would outlast the job, even while root has a job there.

  $ on a as alice scontrol token 2>&1 | grep -o 'host a is not trusted with tokens'
  host a is not trusted with tokens
  $ scancel $job; job=$(sbatch --parsable -w a --wrap 'sleep 100'); wait_state $job RUNNING
  $ for wish in 'scontrol token username=bob' 'sluice hosts token' 'sluice hosts trust a'; do on a $wish 2>&1; done | grep -c 'not trusted'
  3
  $ scancel $job; wait_state $job CANCELLED; on login as alice scontrol token | cut -d= -f1
  SLURM_JWT

Its root may read, and drain that node alone.

  $ on a sinfo -hN -p main -o %N | xargs
  a n1
  $ for wish in 'scancel 1' 'scontrol update NodeName=n1 State=DRAIN Reason=x' 'scontrol delete NodeName=a' \
  >   'sluice hosts token' 'sluice hosts trust a' 'sbatch --uid bob --wrap true'; do on a $wish &>/dev/null; echo $?; done | xargs
  1 1 1 1 1 1
  $ on a scontrol update NodeName=a State=DRAIN Reason=fan; on a scontrol update NodeName=a State=RESUME

The site names the hosts that vouch for everyone, and that outlasts a restart.

  $ sluice hosts trust a; sluice hosts distrust login; cluster kill controller; cluster start controller
  $ on a as bob squeue -h -j 1 -o %i; on login as bob squeue -h >/dev/null 2>&1
  1
  [1]
  $ sluice hosts trust login

AllocNodes goes by the certificate, whatever the command's host is called.

  $ called() { unshare --uts sh -c "hostname $1; exec setpriv --reuid alice --regid physics --clear-groups ${*:2}"; }
  $ on a called login sbatch -H -p front --wrap true
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ called login sbatch -H -p front --wrap true
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ on login called elsewhere sbatch -H -p front --wrap true
  Submitted batch job * (glob)
  $ squeue -h -p front -O AllocNodes:5
  login

A login host opens no port, and is no node.

  $ ss -Htlnp | grep -c "pid=$(sluiced pids nodes --dir "$CLUSTER_DIR/hosts/login" | head -1),"
  0
  [1]
  $ scontrol show node login
  Node login not found
  [1]
