Two clusters come to trust each other through a token, and what the one's users may do on the other.

  $ . "$SCENARIO_DIR/linked.sh"
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ another b; another c

Only root and SlurmUser link clusters. A token works once, and only with the controller that made it.

  $ as alice sluice clusters token; as alice sluice clusters remove b
  sluice: error: Access/permission denied
  sluice: error: Access/permission denied
  [1]
  $ once=$(sluice clusters token -q --external); recalled=$(at c sluice clusters token -q)
  $ at b sluice clusters join "$(address)" "$recalled"
  sluice: error: cannot join 127.0.0.1: it is not the controller that made the token
  [1]
  $ at b sluice clusters join "$(address)" "${once:0:60}"
  sluice: error: that is not a whole token; 'sluice clusters token' makes one
  [1]
  $ sluice clusters join "$(address)" "$once"
  sluice: error: cannot join 127.0.0.1: it refuses: both clusters are called a; change one's ClusterName
  [1]
  $ at b sluice clusters join "$(address)" - <<<"$once"
  $ at c sluice clusters join "$(address)" "$once"
  sluice: error: cannot join 127.0.0.1: it refuses: the token is unknown: it has been used or revoked
  [1]
  $ late=$(sluice clusters token -q --lifetime 0:01); sleep 2; at c sluice clusters join "$(address)" "$late"
  sluice: error: cannot join 127.0.0.1: it refuses: the token has expired
  [1]
  $ recalled=$(sluice clusters token -q); sluice clusters revoke-tokens; at c sluice clusters join "$(address)" "$recalled"
  sluice: error: cannot join 127.0.0.1: it refuses: the token is unknown: it has been used or revoked
  [1]
  $ links; at b links
  a self is-root up
  b external reads up
  b self is-root up
  a external reads up

A user is the same user on both. The root of an external cluster only reads, and nobody gets a token there.

  $ as alice sbatch -M b --wrap 'id -un; echo $SLURM_CLUSTER_NAME'; at b wait_empty; cat slurm-1.out
  Submitted batch job 1 on cluster b
  alice
  b
  $ as alice sbatch -M b -H --parsable --wrap true; as bob scancel -M b 2
  2;b
  scancel: error: Kill job error on job id 2: Access/permission denied
  [1]
  $ squeue -M b -o '%i %u'; scancel -M b 2; scontrol -M b update NodeName=b1 State=DRAIN Reason=x
  CLUSTER: b
  JOBID USER
  2 alice
  scancel: error: Access/permission denied: this cluster does not trust the root of cluster a with that
  slurm_update error: Access/permission denied: this cluster does not trust the root of cluster a with that
  [1]
  $ as alice scontrol -M b token
  scontrol: error: Error fetching token: Access/permission denied: cluster a is not trusted with tokens
  [1]
  $ setpriv --reuid alice --regid biology --clear-groups squeue -M b -h 2>&1 | sed -E 's/[0-9]+/GID/'
  slurm_load_jobs error: Access/permission denied: user alice of cluster a is not in group GID on b
  $ setpriv --reuid 54321 --regid 54321 --clear-groups squeue -M b -h
  slurm_load_jobs error: Access/permission denied: user 54321 of cluster a does not have uid 54321 on b
  [1]

The root of a cluster that shares the accounts administers, but runs nothing. An external cluster does not reach it.

  $ link c; links
  a self is-root up
  b external reads up
  c member administers up
  $ scontrol -M c update NodeName=c1 State=DRAIN Reason=x; sinfo -M c -h -o '%N %T'
  c1 drained
  $ sbatch -M c --wrap true; at c sbatch -M a --wrap true
  sbatch: error: this cluster does not trust the root of cluster a with that
  sbatch: error: Batch job submission failed: Access/permission denied
  sbatch: error: this cluster does not trust the root of cluster c with that
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]
  $ at b squeue -M c
  squeue: error: No cluster 'c' known by database.
  [1]

With --trust-root it is root, on the side that says so.

  $ sluice clusters remove c; eventually "! at c sluice clusters | grep home"
  $ at c sluice clusters join --replace-accounts "$(address)" "$(sluice clusters token -q --trust-root)"
  $ at c sbatch -M a -H --wrap true; sbatch -M c --wrap true
  Submitted batch job 1 on cluster a
  sbatch: error: this cluster does not trust the root of cluster a with that
  sbatch: error: Batch job submission failed: Access/permission denied
  [1]

The link outlasts restarts of either side. Once it is removed it is refused, even to one that was not told.

  $ cluster kill controller; controller kill b; cluster start controller; squeue -M b -h; controller start b; all_up
  slurm_load_jobs error: cluster b does not answer
  $ controller kill b; sluice clusters remove b; controller start b
  $ eventually 'at b sluice clusters | grep refuses'; at b sluice clusters | grep -o '(.*'
  (it refuses: it has removed this cluster; remove it here too, and join again)
  $ at b as alice squeue -M a; as alice squeue -M b
  slurm_load_jobs error: cluster a does not answer
  squeue: error: No cluster 'b' known by database.
  [1]
  $ at b sluice clusters remove a; at b links
  b self is-root up
