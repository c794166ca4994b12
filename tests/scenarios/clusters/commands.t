-M on each command, and accounts that three clusters share.

  $ . "$SCENARIO_DIR/linked.sh"
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > PriorityType=priority/multifactor
  > EOF
  $ another b AccountingStorageEnforce=associations,limits,qos PriorityType=priority/multifactor; another c

A cluster does not lose its accounts by joining.

  $ at b sacctmgr -Qi add account old; at b sacctmgr -Qi add user carol account=old
  $ link b
  sluice: error: cannot join 127.0.0.1: it refuses: this cluster has accounts of its own. Take them over with 'sacctmgr dump' here and 'sacctmgr load' there, and join with --replace-accounts
  [1]
  $ at b sacctmgr -Q dump b file=b.cfg; sacctmgr -Qi load b.cfg
  $ at b sluice clusters join --replace-accounts "$(address)" "$(sluice clusters token -q)"; link c; all_up at b
  $ at b links
  b self is-root up
  a home administers up
  c member administers up

Accounts are defined once, from any of the clusters, and each enforces its own.

  $ at c sacctmgr -Qi add qos short MaxWall=5; sacctmgr -Qi add account phys qos=normal,short
  $ at b sacctmgr -Qi add user alice account=phys; sacctmgr -Qi add user bob account=phys cluster=a
  $ at b sacctmgr -nP show assoc format=cluster,account,user,qos where user=alice,bob,carol
  a|phys|alice|normal,short
  a|phys|bob|normal,short
  b|old|carol|normal
  b|phys|alice|normal,short
  c|phys|alice|normal,short
  $ at b as bob sbatch --wrap true; at b as alice sacctmgr -i add account mine
  sbatch: error: Batch job submission failed: Invalid account or account/partition combination specified
   Error with request: Access/permission denied: you are no coordinator of account root
  [1]
  $ sacctmgr -nP show cluster format=cluster,nodenames; sacctmgr -i delete cluster b
  a|a1
  b|b1
  c|c1
   b uses these accounts; first run 'sluice clusters remove b'.
  [1]

A member follows what it missed, and goes on alone while the home is down.

  $ controller kill b; sacctmgr -Qi modify user alice where cluster=b set MaxJobs=7; controller start b; all_up at b
  $ cluster kill controller; eventually 'at b sluice clusters | grep down'
  $ at b sacctmgr -nP show assoc format=maxjobs where user=alice cluster=b; at b sacctmgr -i add account late
  7
   cluster a does not answer
  [1]
  $ cluster start controller; all_up at b; all_up at c

A job goes to the cluster that can start it first.

  $ for n in 1 2 3; do as alice sbatch -M a,b,c -t $((10 - n)) -J j$n --wrap 'sleep 600'; done
  Submitted batch job 2 on cluster a
  Submitted batch job 3 on cluster b
  Submitted batch job 4 on cluster c
  $ at b as alice sbatch -M all -t 1 -J j4 --parsable --wrap true
  6;c
  $ as alice sbatch -M b,c -c 9 --wrap true
  sbatch: error: cluster b: Requested node configuration is not available: CPU count per node can not be satisfied
  sbatch: error: cluster c: Requested node configuration is not available: CPU count per node can not be satisfied
  sbatch: error: None of those clusters can run the job
  [1]
  $ squeue -M all -o '%i %P %j %t'
  CLUSTER: a
  JOBID PARTITION NAME ST
  2 of_a j1 R
  
  CLUSTER: b
  JOBID PARTITION NAME ST
  3 of_b j2 R
  
  CLUSTER: c
  JOBID PARTITION NAME ST
  6 of_c j4 PD
  4 of_c j3 R
  $ at c sinfo -M b,a -o '%P %T %V'
  CLUSTER: b
  PARTITION STATE CLUSTER
  of_b* allocated b
  
  CLUSTER: a
  PARTITION STATE CLUSTER
  of_a* allocated a
  $ SLURM_CLUSTERS=b scontrol show job | field JobName Partition; scontrol -M b,c ping
  JobName=j2
  Partition=of_b
  scontrol: error: Only one cluster can be used at a time
  [1]
  $ sshare -M b,c -n -U -u alice -o cluster,account,user -P; sdiag -M b | grep 'Jobs submitted'
  CLUSTER: b
  b|phys|alice
  CLUSTER: c
  c|phys|alice
  Jobs submitted: 1
  $ at b as alice sbatch -Q -t 1 --wrap true; sprio -M b -h -o '%i %c'
  7 b
  $ scancel -M b,c 1; as alice scancel -M b,c --me; squeue -M all -t R,PD -h -o '%P %j'
  scancel: error: Only one cluster can be used at a time with job ids that are not a federation's
  of_a j1

srun and salloc work on another cluster, also one that is reached through the home.

  $ at b as alice srun -Q -M c sh -c 'echo $SLURM_CLUSTER_NAME $SLURMD_NODENAME; cat; exit 3' <<<input
  c c1
  input
  srun: error: c1: task 0: Exited with exit code 3
  [3]
  $ as alice salloc -Q -M b sh -c 'echo $SLURM_WORKING_CLUSTER; srun printenv SLURMD_NODENAME'
  b
  b1

History and reports cover them all.

  $ at b wait_empty; at c wait_empty; sacct -nXP -a -L -o cluster,jobid,jobname,state | sed 's/ by .*//'
  a|2|j1|RUNNING
  b|3|j2|CANCELLED
  b|7|wrap|CANCELLED
  b|8|interactive|COMPLETED
  c|4|j3|CANCELLED
  c|6|j4|CANCELLED
  c|8|sh|FAILED
  $ at c sacct -nXP -a -M b -j 3 -o cluster,jobname
  b|j2
  $ sreport -nP -a cluster utilization start=now-1hour end=now+1hour format=cluster,trescount
  a|1
  b|1
  c|1
  $ sacctmgr -nP show event All_Clusters event=cluster format=cluster | uniq
  a
  b
  c
  $ scancel 2
