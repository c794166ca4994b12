Mail and completion logs.

  $ install -m 755 /dev/stdin $CLUSTER_DIR/mail <<EOF
  > #!/bin/bash
  > cd $CLUSTER_DIR/area
  > while [[ -e stall ]]; do /bin/sleep 0.1; done
  > state=\$($CLUSTER_DIR/bin/sacct -nPX -j \$SLURM_JOB_ID -o state | /usr/bin/tail -1)
  > (IFS='|'; echo "\$*|\$state|\$(/usr/bin/id -un)") >>mail
  > EOF
  $ printf '#!/bin/sh\necho "$JOBID $JOBNAME $JOBSTATE $EXITCODE $USERNAME $NODES $LIMIT $BATCH" >>%s/area/done\n' $CLUSTER_DIR |
  >   install -m 755 /dev/stdin $CLUSTER_DIR/completed
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SlurmUser=carol
  > MailProg=$CLUSTER_DIR/mail
  > MailDomain=example.org
  > JobCompType=jobcomp/filetxt
  > JobCompLoc=area/completed.log
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ mails() { eventually "[[ \$(wc -l <mail) == $1 ]]"; sed -E 's/[0-9]{2}:[0-9]{2}:[0-9]{2}/TIME/' mail; rm mail; }

H8: the mail program, run as SlurmUser, finds the ended job in accounting. A restart neither loses nor repeats it.

  $ touch stall; as alice sbatch -Q -J one --mail-type=END --wait --wrap true; eventually 'test -s completed.log'
  $ cluster kill controller; cluster start controller; rm stall; mails 1
  -s|Slurm Job_id=1 Name=one Ended, Run time TIME, COMPLETED, ExitCode 0|alice@example.org|COMPLETED|carol

A user's text stays text: no option, file or command among the addresses, and no forged header, line or field.

  $ as alice sbatch -Q -J $'x JobState=OK\nBcc: $(id)' --mail-type=END --mail-user='-a/etc/shadow,|id,/tmp/x,bob,c@d.org' --wrap true
  $ mails 1
  -s|Slurm Job_id=2 Name=x JobState=OK\nBcc: $(id) Ended, Run time TIME, COMPLETED, ExitCode 0|bob@example.org,c@d.org|COMPLETED|carol
  $ eventually 'grep JobId=2 completed.log'; grep -o 'Name=.* Partition' completed.log
  Name=one JobState=COMPLETED Partition
  Name=x JobState\x3dOK\nBcc: $(id) JobState=COMPLETED Partition

Requeues, and arrays with and without ARRAY_TASKS.

  $ as bob sbatch -Q -J again --mail-type=ALL --wrap '[ -n "$SLURM_RESTART_COUNT" ] || sleep 600; exit 2'
  $ wait_state 3 RUNNING; scontrol requeue 3; mails 4 | cut -d'|' -f2
  Slurm Job_id=3 Name=again Began, Queued time TIME
  Slurm Job_id=3 Name=again Requeued, Run time TIME
  Slurm Job_id=3 Name=again Began, Queued time TIME
  Slurm Job_id=3 Name=again Failed, Run time TIME, FAILED, ExitCode 2
  $ as bob sbatch -Q -J all -a 1-3 --mail-type=ALL --wrap 'exit $SLURM_ARRAY_TASK_ID'; mails 2 | cut -d'|' -f2
  Slurm Array Summary Job_id=4_* (4) Name=all Began
  Slurm Array Summary Job_id=4_* (4) Name=all Failed, FAILED, ExitCode [1-3]
  $ as bob sbatch -Q -J each -a 1-2 --mail-type=END,ARRAY_TASKS --wrap true; mails 2 | cut -d'|' -f2 | sort
  Slurm Array Task Job_id=7_1 (8) Name=each Ended, Run time TIME, COMPLETED, ExitCode 0
  Slurm Array Task Job_id=7_2 (7) Name=each Ended, Run time TIME, COMPLETED, ExitCode 0

jobcomp/script

  $ sed -i 's/filetxt/script/; s/^JobCompLoc=.*/JobCompLoc=completed/' $SLURM_CONF; scontrol reconfigure
  $ as alice sbatch -Q -J last -t 5 --wrap 'exit 4'; eventually 'test -s done'; cat done
  9 last FAILED 4:0 alice n1 5 yes
