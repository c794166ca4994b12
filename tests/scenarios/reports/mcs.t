Jobs with different MCS labels share no node (row S4).

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MCSPlugin=mcs/group
  > MCSParameters=enforced,select,privatedata:physics|biology
  > PrivateData=jobs,nodes
  > EOF
  $ job() { as $1 sbatch --parsable -o /dev/null -J $1 "${@:2}" --wrap 'sleep 600'; }
  $ queue() { as ${1:-root} squeue -h -S i -O Name:6,MCSLabel:8,StateCompact:3,NodeList:3 | mask; }
  $ a=$(job alice -w n1); b=$(job bob -w n1); c=$(job carol -w n1); d=$(job carol); wait_state $a,$b,$d RUNNING; queue
  alice physics R  n1
  bob   physics R  n1
  carol biology PD
  carol biology R  n2
  $ scontrol show node | field MCS_label; scontrol show job $a | field MCS_label
  MCS_label=physics
  MCS_label=biology
  MCS_label=physics
  $ job alice --mcs-label=biology
  sbatch: error: the job's label must be one of physics
  sbatch: error: Batch job submission failed: Invalid mcs_label specified
  [1]
  $ as carol scontrol update JobId=$c MCSLabel=physics 2>&1 | head -1
  Invalid mcs_label specified for job 3

With privatedata, users see the jobs and nodes of their labels.

  $ queue alice; as alice scontrol show node | field NodeName
  alice physics R  n1
  bob   physics R  n1
  NodeName=n1

The labels hold over a restart, and a node is free for another once the last job has left.

  $ cluster kill controller; cluster start controller; scancel $a; wait_state $a CANCELLED; squeue -h -j $c -o %T
  PENDING
  $ scancel $b; wait_state $c RUNNING; scancel -u carol; wait_empty

On demand, only --exclusive=mcs keeps others out.

  $ labels() { sed -i "/^MCS/d; /^PrivateData/d" $SLURM_CONF; printf '%s\n' "$@" >>$SLURM_CONF; scontrol reconfigure; }
  $ labels MCSPlugin=mcs/user
  $ jobs=$(job alice -w n1 --mcs-label=alice),$(job bob -w n1),$(job alice -w n2 --exclusive=mcs); b=$(job bob -w n2)
  $ a=$(job alice -w n2 --mcs-label=alice); wait_state $jobs,$a RUNNING; queue
  alice alice   R  n1
  bob   (null)  R  n1
  alice alice   R  n2
  bob   (null)  PD
  alice alice   R  n2
  $ scancel -u alice; scancel -u bob; wait_empty

An account is its jobs' label, also after a change.

  $ labels MCSPlugin=mcs/account MCSParameters=enforced,select
  $ sacctmgr -i add account phys,bio >/dev/null; sacctmgr -i add user alice Account=phys,bio DefaultAccount=phys >/dev/null
  $ a=$(job alice -H); queue; as alice scontrol update JobId=$a Account=bio; queue; scancel $a
  alice phys    PD
  alice bio     PD
  $ labels MCSPlugin=mcs/label MCSParameters=enforced; job bob 2>&1 | head -1; job bob --mcs-label=any >/dev/null
  sbatch: error: the job needs an --mcs-label
  $ labels; job bob --exclusive=mcs 2>&1 | head -1
  sbatch: error: this cluster has no MCSPlugin
  $ labels MCSPlugin=mcs/user MCSParameters=enforce 2>&1 | grep -c MCSParameters
  1
