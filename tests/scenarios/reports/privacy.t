No command shows what PrivateData hides.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=1 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > AccountingStorageEnforce=associations
  > PriorityType=priority/multifactor
  > PriorityWeightAge=1000
  > PrivateData=accounts,events,jobs,reservations,usage,users
  > EOF
  $ adm() { sacctmgr -i "$@" >/dev/null; }
  $ adm add account phys,bio; adm add user alice,bob Account=phys; adm add user carol Account=bio
  $ job() { as $1 sbatch --parsable -o $1.out -J $1-job -w n1 --wrap "echo $1 output; sleep ${2:-600}"; }
  $ past=$(job bob 1); wait_state $past COMPLETED; running=$(job bob); waiting=$(job bob); own=$(job alice)
  $ wait_state $running RUNNING
  $ scontrol create reservation ReservationName=bobs StartTime=now Duration=60 Nodes=n2 Users=bob >/dev/null
  $ period='Start=now-2hours End=now'
  $ listings() {
  >   while read -r command; do as $1 timeout 5 $command 2>/dev/null </dev/null | grep -q bob; (($? != $2)) || echo "$command"; done <<EOF
  > squeue -tall
  > squeue -s
  > squeue --json
  > scontrol show job
  > scontrol show node
  > scontrol show reservation
  > scontrol show assoc_mgr
  > sinfo -T
  > sacct -a
  > sacct -j$past -oUser
  > sacct -ubob -oUser
  > sprio -l
  > sshare -a
  > sreport cluster AccountUtilizationByUser $period
  > sreport user TopUsage $period
  > sreport reservation Utilization $period
  > sacctmgr show users
  > sacctmgr show associations
  > sacctmgr show accounts WithAssoc
  > sacctmgr show transactions -P
  > sacctmgr show reservation
  > sluice why $own
  > sluice logs $past
  > sluice export -a
  > EOF
  > }
  $ listings alice 0 # Those that name bob.
  $ listings root 1 # Those that do not.

Another's job is as one that does not exist.

  $ for command in "scontrol show job" "squeue -j" "sluice why" "sluice wait" scancel "scontrol hold" "scontrol write batch_script"; do
  >   [[ $(as alice $command $running 2>&1 | sed "s/$running/N/") == $(as alice $command 999 2>&1 | sed s/999/N/) ]] || echo $command
  > done
  $ as alice scancel -u bob; as alice sstat -n -j $running.batch 2>/dev/null | wc -l
  0
  $ as alice sreport -n job SizesByAccount $period; as alice sreport -n job SizesByAccount Jobs=$past $period
  $ as alice sreport cluster Utilization; as alice sacctmgr show events
  sreport: error: Access/permission denied
   Error with request: Access/permission denied
  [1]

Users see their own, coordinators their accounts', and operators all.

  $ users() { as $1 sreport -nP cluster UserUtilizationByAccount $period Format=Login; as $1 sacct -aXnP -j $past -o User; }
  $ users bob | xargs; users carol | xargs
  bob bob
  
  $ adm add coordinator Account=phys Names=alice; users alice | xargs
  bob bob
  $ as alice sacctmgr -nP show users Format=User; as alice sacctmgr -nP show accounts Format=Account
  alice
  phys
  $ as alice sacctmgr -nP show associations Format=User | xargs
  alice bob
  $ adm modify user carol set AdminLevel=Operator; users carol | xargs
  bob bob

Nodes and partitions can be private too.

  $ private() { sed -i "s/^PrivateData=.*/PrivateData=$1/" $SLURM_CONF; scontrol reconfigure; }
  $ shows() { for command in "scontrol show node" "scontrol show partition" sinfo "squeue -w n1"; do as bob $command >/dev/null 2>&1; echo $?; done | xargs; }
  $ private nodes; shows; private partitions; shows; private none; shows
  1 0 1 0
  0 1 1 0
  0 0 0 0

slurmdbd.conf's PrivateData hides records, and not the queue.

  $ (umask 077; echo PrivateData=jobs >$CLUSTER_DIR/slurmdbd.conf); scontrol reconfigure
  $ as bob squeue -h -j $own -o %u; as bob sacct -an -j $own
  alice
