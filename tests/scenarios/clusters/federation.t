A job of a federation runs on the cluster that can start it first, and only there.

  $ . "$SCENARIO_DIR/linked.sh"
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ another b SchedulerParameters=requeue_delay=0 FederationParameters=fed_display; link b
  $ sacctmgr -i add federation fed clusters=a,b; at b sacctmgr -Qi modify cluster b set features=big
   Adding Federation(s)
    fed
  $ sacctmgr show federation | mask
  Federation    Cluster ID             Features     FedState
  ---------- ---------- -- -------------------- ------------
         fed          a  1                            ACTIVE
         fed          b  2                  big       ACTIVE
  $ scontrol show federation | sed -E 's/:[^ :]+:[0-9]+ /:HOST:PORT /'
  Federation: fed
  Self:       a:HOST:PORT ID:1 FedState:ACTIVE Features:
  Sibling:    b:HOST:PORT ID:2 FedState:ACTIVE Features:big PersistConnSend/Recv:Yes/Yes Synced:Yes
  $ q() { squeue -h -S i -O 'JobId:|,Name:|,StateCompact:|,Cluster:|,SiblingsActive:' "$@"; }
  $ job() { as alice sbatch --parsable -J "$1" "${@:2}" --wrap "echo $1 \$SLURM_CLUSTER_NAME >>ran; until [ -e $1.go ]; do sleep 0.1; done"; }

Ids have their origin's index. The second job finds room on the sibling, and the third waits on both.

  $ one=$(job one); two=$(job two); wait_state $two RUNNING; three=$(job three); eventually "at b squeue --local | grep three"
  $ q; q --federation; q --sibling -n three | sort; q -a -n two
  67108865|one|R|a|a
  67108867|three|PD|a|a,b
  67108865|one|R|a|a
  67108866|two|R|b|b
  67108867|three|PD|a|a,b
  67108867|three|PD|a|a,b
  67108867|three|PD|b|a,b
  67108866|two|RV|a|b
  $ at b q; sinfo --federation | mask
  67108865|one|R|a|a
  67108866|two|R|b|b
  67108867|three|PD|a|a,b
  PARTITION CLUSTER  AVAIL  TIMELIMIT  NODES  STATE NODELIST
  of_a*     a           up   infinite      1  alloc a1
  of_b*     b           up   infinite      1  alloc b1
  $ scontrol show job $two | field JobState NodeList FedOrigin FedViableSiblings FedActiveSiblings
  JobState=RUNNING
  NodeList=b1
  FedOrigin=a
  FedViableSiblings=a,b
  FedActiveSiblings=b

Commands find the job from either cluster. One that is held stays at its origin.

  $ at b as alice scontrol hold $three; eventually "! at b squeue --local | grep three"
  $ at b as alice scontrol update JobId=$three Name=third; as alice scontrol release $three; eventually "at b squeue --local | grep third"
  $ as alice scancel --sibling=b $three; eventually "! at b squeue --local | grep third"
  $ as alice scontrol update JobId=$three ClusterFeatures=big; eventually "at b squeue --local | grep third"; q -j $three
  67108867|third|PD|a|b
  $ as alice scontrol update JobId=$two TimeLimit=5; at b squeue --local -h -j $two -o %l
  5:00
  $ as alice sbatch --cluster-constraint=none --wrap true
  sbatch: error: Batch job submission failed: Invalid cluster feature specification
  [1]

A dependency crosses clusters, and sacct shows a job once.

  $ after=$(at b job after -d afterok:$three); touch two.go three.go after.go; wait_state $after COMPLETED
  $ sacct -nXP -j $two,$after -o cluster,jobname,state; sacct -nXP -D -j $two -o cluster,state
  b|two|COMPLETED
  b|after|COMPLETED
  a|REVOKED
  b|COMPLETED
  $ sreport -nP --federation cluster utilization start=now-1hour end=now+1hour format=cluster
  FED:fed
  $ as alice sbatch -Q --wait --wrap 'exit 7'
  [7]

srun follows its job to the sibling. A requeued job may start on either.

  $ as alice srun -Q printenv SLURMD_NODENAME
  b1
  $ four=$(job four); wait_state $four RUNNING; touch one.go; wait_state $one COMPLETED
  $ as alice scontrol requeue $four; eventually 'grep "four a" ran'; touch four.go; wait_state $four COMPLETED

K5: -M with a filter cancels only the jobs of that cluster. An id goes to where its job is, whatever -M says.

  $ five=$(job five); six=$(job six); wait_state $six RUNNING
  $ scancel -M a -u alice; wait_state $five CANCELLED; q --federation
  67108873|six|R|b|b
  $ seven=$(job seven); scancel -M b $seven; wait_state $seven CANCELLED
  $ scancel -u alice; wait_state $six CANCELLED

Each side is killed again and again while jobs come. Every job runs exactly once.

  $ for n in {1..24}; do
  >   as alice sbatch -Q -o /dev/null --wrap "echo $n \$SLURM_CLUSTER_NAME >>many; sleep 0.2"
  >   case $((n % 8)) in 3) controller kill b; controller start b;; 7) cluster kill controller; cluster start controller;; esac
  > done
  $ all_up; eventually '[[ -z $(squeue -ha; at b squeue -h --local) ]]'
  $ wc -l <many; cut -d' ' -f1 many | sort -u | wc -l; cut -d' ' -f2 many | sort -u | xargs
  24
  24
  a b

A job whose holder is down is not started again, and is not taken for ended. A cancellation waits for the link.

  $ eight=$(job eight --cluster-constraint=big); wait_state $eight RUNNING
  $ controller kill b; eventually 'sluice clusters | grep down'; squeue -h -j $eight 2>&1 | sed "s/$eight/ID/"; scancel $eight
  slurm_load_jobs error: cluster b has job ID, and does not answer
  $ controller start b; all_up; wait_state $eight CANCELLED; grep -c eight ran
  1

A cluster that drains takes no new job, and with REMOVE it then leaves.

  $ sacctmgr -Qi modify cluster b set fedstate=DRAIN; at b as alice sbatch --wrap true; job nine --cluster-constraint=big
  sbatch: error: Batch job submission failed: System submissions disabled
  sbatch: error: Batch job submission failed: No eligible clusters for federated job
  [1]
  $ sacctmgr -Qi modify cluster b set fedstate=DRAIN+REMOVE; eventually '[[ -z $(at b scontrol show federation) ]]'
  $ sacctmgr -nP show cluster format=cluster,federation,id,fedstate; at b as alice sbatch -H --parsable --wrap true
  a|fed|1|ACTIVE
  b||0|NA
  3
  $ sacctmgr -i delete federation fed
   Deleting federations...
    fed
