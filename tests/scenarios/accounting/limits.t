Billing, typed GPUs, the explanation of a limit, and the listings of limits and shares.

  $ for i in {0..3}; do ln -s /dev/null $CLUSTER_DIR/gpu$i; done
  $ printf "Name=gpu Type=%s File=$CLUSTER_DIR/gpu[%s]\n" a100 0-1 t4 2-3 >$CLUSTER_DIR/gres.conf
  $ cluster_up <<EOF
  > GresTypes=gpu
  > NodeName=n1 CPUs=8 RealMemory=16384 Gres=gpu:a100:2,gpu:t4:2
  > PartitionName=main Nodes=ALL Default=YES TRESBillingWeights="CPU=1,Mem=1G,GRES/gpu=3,License/cad=10"
  > DefMemPerCPU=1024
  > Licenses=cad:2
  > AccountingStorageEnforce=limits
  > AccountingStorageTRES=gres/gpu,gres/gpu:a100,license/cad
  > AccountingStorageType=accounting_storage/slurmdbd
  > PriorityFlags=MAX_TRES
  > EOF
  $ adm() { sacctmgr -i "$@" >/dev/null; }
  $ job() { as "$1" sbatch --parsable -o /dev/null "${@:2}" --wrap 'sleep 600'; }
  $ adm add account lab GrpTRES=gres/gpu=2; adm add user alice Account=lab MaxTRES=mem=8G MaxSubmitJobs=4; adm add user bob Account=lab

A typed GPU counts once against a limit on all GPUs. Under MAX_TRES a job pays for its dearest part, and its licenses.

  $ job alice --gres=gpu:a100:1 -L cad; job alice --gres=gpu:t4:1 -c4; wait_state 1,2 RUNNING; job alice -G1; job alice --mem=9G
  1
  2
  3
  4
  $ squeue -h -S i -O JobID:2,Reason:18,tres-alloc:100 | mask
  1 None              cpu=1,mem=1G,node=1,billing=13,gres/gpu=1,gres/gpu:a100=1,license/cad=1
  2 None              cpu=4,mem=4G,node=1,billing=4,gres/gpu=1
  3 AssocGrpGRES      cpu=1,mem=1G,node=1,billing=3,gres/gpu=1
  4 AssocMaxMemPerJob cpu=1,mem=9G,node=1,billing=9
  $ scontrol show node n1 | field CfgTRES AllocTRES; scontrol show partition | field TRES TRESBillingWeights
  CfgTRES=cpu=8,mem=16G,billing=16,gres/gpu=4,gres/gpu:a100=2
  AllocTRES=cpu=5,mem=5G,gres/gpu=2,gres/gpu:a100=1
  TRES=cpu=8,mem=16G,node=1,billing=16,gres/gpu=4,gres/gpu:a100=2
  TRESBillingWeights=CPU=1,Mem=1G,GRES/gpu=3,License/cad=10
  $ sluice why 3; sluice why 4
  Job 3 waits: a limit of its account or QOS holds it back (AssocGrpGRES).
  The limit GrpTRES=gres/gpu of account lab is at most 2 (gres/gpu).
    Counted now for its jobs: 2.
    This job: 1.
    It can start once the limit has room, and until then holds up no other job.
  Job 4 waits: a limit of its account or QOS holds it back (AssocMaxMemPerJob).
  The limit MaxTRES=mem of user alice in account lab is at most 8G (memory).
    This job: 9G.
    It cannot start unless the job or the limit is changed.
  $ as bob srun -I -G1 true 2>&1 | grep -c AssocGrpGRES
  1

An update cannot get round a limit on submissions.

  $ adm add account small; adm add user alice Account=small MaxSubmitJobs=0
  $ as alice scontrol update JobId=3 Account=small 2>&1 | grep -c 'violates accounting'; squeue -h -j3 -o %a
  1
  lab
  $ scontrol -o show assoc_mgr flags=assoc accounts=lab users=alice | field UserName GrpJobs MaxSubmitJobs | sed "s/alice($(id -u alice))/alice(UID)/" | xargs
  UserName= UserName=alice(UID) GrpJobs=N(2) GrpJobs=N(2) MaxSubmitJobs= MaxSubmitJobs=4(4)
  $ scontrol show assoc_mgr flags=qos | sed -n '/User Limits/,$p' | grep -A1 -x " *$(id -u alice)" | tail -n 1
          MaxJobsPU=N(2) MaxJobsAccruePU=N(0) MaxSubmitJobsPU=N(4)

Of sshare's -a and -u, the last counts.

  $ sshare -UnP -A lab -o User -a -u bob; sshare -UnP -A lab -o User -u bob -a | xargs
  bob
  alice bob

Usage and limits outlast the controller.

  $ eventually '(($(sshare -UnP -A lab -u alice -o RawUsage) > 0))'; scancel 1; wait_state 3 RUNNING; scancel -u alice; wait_empty
  $ used=$(sshare -nP -A lab -o RawUsage); cluster kill controller; cluster start controller
  $ now=$(sshare -nP -A lab -o RawUsage); ((used > 0 && used - now <= 1 && now <= used))

Only users have a fair-share factor (row K4).

  $ sshare -A small -a | mask; sshare -o Nothing
  Account                    User  RawShares  NormShares    RawUsage  EffectvUsage  FairShare
  -------------------- ---------- ---------- ----------- ----------- ------------- ----------
  small                                    1    0.333333           0      0.000000
   small                    alice          1    1.000000           0      0.000000   1.000000
  sshare: error: Invalid field requested: "Nothing"
  [1]
  $ scontrol update PartitionName=main QOS=none 2>&1 | grep -c 'Invalid qos'; scontrol update PartitionName=main TRESBillingWeights=CPU=x 2>&1 | grep -c 'needs a weight'
  1
  1

sshare works under priority/basic too.

  $ echo PriorityType=priority/basic >>$SLURM_CONF; scontrol reconfigure; sshare -UnP -u bob -o User,FairShare
  bob|0.500000
