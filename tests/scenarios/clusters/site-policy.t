A federation beside each site's filters, mail, completion log, triggers and crontabs.

  $ . "$SCENARIO_DIR/linked.sh"
  $ mkdir -p "$(folder_of b)"; cat >"$(folder_of b)/job_submit.lua" <<'EOF'
  > function slurm_job_submit(job)
  >   if job.name == "banned" then slurm.log_user("not on b") return slurm.ERROR end
  >   job.comment = job.comment .. ", then b"
  >   job.nice = 2147483648 - 5
  >   if job.script then job.environment.SITE = "b" end
  >   return slurm.SUCCESS
  > end
  > function slurm_job_modify() return slurm.SUCCESS end
  > EOF
  $ cat >"$CLUSTER_DIR/job_submit.lua" <<'EOF'
  > function slurm_job_submit(job) job.comment = "a" return slurm.SUCCESS end
  > function slurm_job_modify() return slurm.SUCCESS end
  > EOF
  $ printf '#!/bin/sh\necho "$SLURM_CLUSTER_NAME $SLURM_JOB_NAME $SLURM_JOB_MAIL_TYPE" >>%s/area/mails\n' $CLUSTER_DIR |
  >   install -m 755 /dev/stdin $CLUSTER_DIR/mail
  $ shared=(JobSubmitPlugins=lua MailProg=$CLUSTER_DIR/mail JobCompType=jobcomp/filetxt JobCompLoc=$CLUSTER_DIR/area/completed)
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > ScronParameters=enable
  > $(printf '%s\n' "${shared[@]}")
  > EOF
  $ another b "${shared[@]}"; link b; sacctmgr -Qi add federation fed clusters=a,b
  $ scontrol update NodeName=a1 State=DRAIN Reason=test

A copy passes the origin's filter, and then the sibling's, which may give it what its user could not ask for.

  $ job=$(as alice sbatch --parsable -W -J far --mail-type=BEGIN,END -o far.out --wrap 'echo $SITE')
  $ cat far.out; at b squeue --local -h -t all -j $job -o '%k|%y'
  b
  a, then b|-5
  $ as alice srun -Q -J follows printenv SLURMD_NODENAME
  b1

One that the sibling's filter refuses waits for the origin.

  $ job=$(as alice sbatch --parsable -J banned --mail-type=END --wrap true)
  $ eventually "[[ \$(squeue -h -j $job -O SiblingsActive:1) == a ]] && grep 'on cluster b: .*not on b' $CLUSTER_DIR/run/log/controller.log"
  $ scontrol update NodeName=a1 State=RESUME; wait_state $job COMPLETED

Only the cluster that ran a job tells of it.

  $ eventually 'grep banned mails && grep banned completed && grep follows completed && grep "far Ended" mails'; sort mails
  a banned Ended
  b far Began
  b far Ended
  $ sed -E 's/.* Name=([a-z]*) .* Cluster=(.).*/\1 \2/' completed | sort
  banned a
  far b
  follows b

An entry of a crontab stays with that crontab.

  $ echo '0 0 29 feb * true' >table; as alice scrontab table; job=$(squeue -h -o %i)
  $ scontrol update NodeName=a1 State=DRAIN Reason=test; scontrol update JobId=$job StartTime=now
  $ as alice sbatch -QW -o /dev/null --wrap true; squeue -h -j $job -o %T; at b sacct -nX -j $job --local | wc -l
  PENDING
  0

A trigger runs a program as SlurmUser, so another cluster's root sets none unless it is root there. It may list them.

  $ at b strigger --set --node --down --program=/bin/true; strigger -M b --get -N | awk '{ print $2, $4, $NF }'
  node down /bin/true
  $ strigger -M b --set --node --up --program=/bin/true 2>&1 | grep -o 'does not trust the root of cluster a'
  does not trust the root of cluster a
  $ strigger --get -N; strigger -M a,b --get
  strigger: error: Only one cluster can be used at a time
  [1]
