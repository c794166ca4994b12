scontrol's other commands.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=2 RealMemory=1000 NodeHostName=localhost
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ scontrol ping | sed 's/at .* is/at HOST is/'; scontrol version; scontrol show aliases localhost; scontrol getaddrs n2
  Slurmctld(primary) at HOST is UP
  slurm 26.05.3
  n1 n2 n3
  n2: localhost
  $ scontrol show daemons | cut -d' ' -f1; scontrol show steps; scontrol completing
  slurmctld
  No job steps in the system

Commands, entities and keys may be abbreviated, in any case.

  $ scontrol -o SHO Part=main | field MaxTime; scontrol u part=main maxt=90; scontrol sho partitionname main | field MaxTime
  MaxTime=UNLIMITED
  MaxTime=01:30:00
  $ scontrol update node=n3 st=drain rea='"in quotes"' wei=4; sinfo -hR -o '%N %E %w'; scontrol update nod=n3 state=resume
  n3 in quotes 4

Without a command it reads them, and fails if any did.

  $ scontrol <<'EOF' | field State Comment
  > update NodeName=n3 Comment="two words"
  > oneliner
  > nonsense
  > show node n3
  > !!
  > quit
  > show node n1
  > EOF
  invalid keyword: nonsense
  State=IDLE
  State=IDLE
  Comment=two
  Comment=two
  $ echo nonsense | scontrol -Q
  [1]

Jobs by name, and their order.

  $ for name in a b b c; do sbatch -Q -J $name -b now+1day --wrap true; done
  $ scontrol hold JobName=b; squeue -h -S i -o %r | xargs; scontrol release name=b
  BeginTime JobHeldAdmin JobHeldAdmin BeginTime
  $ scontrol update JobName=b Comment=both; scontrol update job 4 TimeLimit=10; scontrol update JobId=4 TimeLimit+=5; squeue -h -S i -o '%k %l' | xargs
  (null) 1:30:00 both 1:30:00 both 1:30:00 (null) 15:00
  $ scontrol top 4,2; squeue -h -o %i | xargs; scancel -u root
  4 2 1 3

A running job: its shares, steps and processes.

  $ sbatch -Q -N3 -n3 --wrap 'echo $$ >pid; srun -N1 -n1 -w n1 sleep 300'; scontrol wait_job 5; eventually 'squeue -s | grep -F 5.0'
  scontrol: Nodes are ready for job 5
  $ scontrol -d show job 5 | grep CPU_IDs
       Nodes=n[1-3] CPU_IDs=0 Mem=100 GRES=
  $ scontrol update StepId=5.0 TimeLimit=7; eventually 'scontrol show step 5.0 | grep TimeLimit=00:07:00'; scontrol show step 5.9
  Job step 5.9 not found
  [1]
  $ scontrol listpids 5.batch | awk -v pid="$(cat pid)" '$1 == pid {print $2, $3, $4}'; scontrol pidinfo "$(cat pid)" | head -n 1 | mask
  5 batch 0
  Slurm JobId=5 ends at TIME
  $ scontrol listjobs; scontrol liststeps n1 | xargs; scontrol listpids 5 n2; as alice scontrol listpids; scontrol pidinfo 1
  JOBID
  5
  STEPID 5.0 5.batch
  There are no steps for job 5
  No job steps exist on this node.
  Failed to locate job for requested pid
  [1]
  $ scontrol notify 5 save your work; eventually 'grep "save your work" slurm-5.out'

Shrinking it writes the scripts that bring its variables up to date.

  $ SLURM_JOB_ID=5 scontrol update JobId=5 NumNodes=2
  To reset Slurm environment variables, execute
    For bash or sh shells:  . ./slurm_job_5_resize.sh
    For csh or tcsh shells: source ./slurm_job_5_resize.csh
  $ (SLURM_NTASKS=3; . ./slurm_job_5_resize.sh; echo $SLURM_JOB_NODELIST $SLURM_JOB_NUM_NODES $SLURM_JOB_CPUS_PER_NODE ${SLURM_NTASKS-unset})
  n[1-2] 2 1(x2) unset
  $ grep JOB_NODELIST slurm_job_5_resize.csh
  setenv SLURM_JOB_NODELIST "n[1-2]"
  $ scontrol requeuehold State=SpecialExit 5; wait_state 5 SPECIAL_EXIT; scancel 5; wait_empty; scontrol wait_job 5
  scontrol: Problem running job 5
  [1]

Mistakes, and what is not supported.

  $ scontrol show; scontrol show job 1 2; scontrol show colours; scontrol hold abc; scontrol update job=1; scontrol setdebug loud
  too few arguments for keyword:show
  too many arguments for keyword:show
  invalid entity:colours for keyword:show
  Invalid job id specified for job abc
  No changes specified
  slurm_set_debug_level error: invalid debug level: loud
  [1]
  $ scontrol update node=n1 colour=red; scontrol update node=n1 state=drain; scontrol show hostnames 'n[1' 2>&1 | cut -d: -f1,2
  Update of this parameter is not supported: colour=red
  Request aborted
  You must specify a reason when DOWNING or DRAINING a node. Request denied
  scontrol: error
  $ scontrol getent
  scontrol: error: getent is not supported
  [1]

ping never waits for a controller that has stopped.

  $ as alice scontrol shutdown; scontrol setdebug debug; scontrol shutdown slurmctld; eventually '! scontrol ping'; scontrol ping | sed 's/at .* is/at HOST is/'
  slurm_shutdown error: Invalid user id
  Slurmctld(primary) at HOST is DOWN
