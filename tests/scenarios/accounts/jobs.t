Jobs follow changes to accounts, and each role has its own rights over them.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=bought Nodes=ALL AllowAccounts=bio
  > PartitionName=mine Nodes=ALL RootOnly=YES
  > DefMemPerCPU=100
  > AccountingStorageEnforce=qos,wckeys
  > EOF
  $ adm() { sacctmgr -i "$@" >/dev/null; }
  $ job() { as "$1" sbatch --parsable -o /dev/null "${@:2}" --wrap 'sleep 600'; }
  $ may() { as "$@" >/dev/null 2>&1 && echo allowed || echo refused; }
  $ adm add qos fast; adm add account phys,bio QOS+=fast; adm add user alice,bob Account=phys,bio WCKey=k; adm add user carol Account=bio
  $ job alice --wckey=other; job carol
  sbatch: error: Batch job submission failed: Invalid wckey specification
  sbatch: error: Batch job submission failed: Invalid wckey specification
  [1]
  $ scontrol create reservation StartTime=now+9days Duration=5 Nodes=n1 Accounts=none 2>&1 | grep -o 'Invalid account'
  Invalid account
  $ j=$(job alice -H); [[ $(squeue -h -j $j -O AssocID: ) == $(sacctmgr -nP show assoc user=alice account=phys format=ID) ]]; echo $?; scancel $j
  0

Without EnforcePartLimits, a job waits for a partition to admit it.

  $ a=$(job alice -p bought); wait_reason $a AccountNotAllowed
  $ adm modify account phys set Parent=bio; wait_state $a RUNNING; adm modify account phys set Parent=root

An association that has jobs stays. A waiting job outlasts the loss of its QOS, and a requeued one that of its association.

  $ adm delete user alice 2>&1 | sed "s/= $a /= ID /"
   Error with request: Job(s) active, cancel job(s) before remove
    JobID = ID          A = phys       U = alice
  $ b=$(job bob -A bio -q fast -n4); wait_reason $b Resources
  $ adm modify user bob set QOS-=fast; wait_reason $b InvalidQOS; adm delete user bob Account=bio 2>/dev/null
  [1]
  $ adm modify user bob set QOS+=fast; wait_reason $b Resources
  $ c=$(job bob -H); scancel $c; adm modify user bob set DefaultAccount=bio; adm delete user bob Account=phys
  $ scontrol requeue $c; scontrol release $c; wait_reason $c InvalidAccount; scancel $c; adm add user bob Account=phys

A coordinator cannot raise a job, or move it out of reach.

  $ adm add coordinator Account=bio Names=carol
  $ may carol scontrol update JobId=$b Comment=seen; may carol scontrol update JobId=$b Nice=-5; may carol scontrol update JobId=$b Account=phys
  allowed
  refused
  refused
  $ may carol scontrol write batch_script $b -; may carol scontrol suspend $a; as carol scancel -A bio; squeue -h -o %i | grep -cx $b
  refused
  refused
  0
  [1]

An operator makes no administrator and no QOS, and an administrator by level is not root.

  $ adm modify user carol set AdminLevel=Operator
  $ may carol scontrol update JobId=$a TimeLimit=9999; may carol sacctmgr -i modify user bob set AdminLevel=Operator; may carol sacctmgr -i add qos q
  allowed
  refused
  refused
  $ may carol scontrol create reservation StartTime=now+30days Duration=5 Nodes=n1 Users=bob; may carol scontrol update NodeName=n1 State=DRAIN Reason=x
  allowed
  refused
  $ adm modify user bob set AdminLevel=Administrator
  $ may bob sacctmgr -i add qos q; may bob srun --jobid=$a --overlap true; may bob sbatch -p mine -o /dev/null --wrap true
  allowed
  refused
  refused
