A real Slurm cluster is migrated by the commands of docs/migrating.md, as they stand there, on a host of its own.
That host sees no cgroups, so slurmd must be told which kind not to use.

  $ project=$(realpath $SCENARIO_DIR/../..); system_path=$PATH; . $project/tests/scenarios/hosts/namespaces.sh; PATH=$system_path
  $ host_seconds=1200 make_host old 10.0.0.1; $project/tools/make-package sluice-0.tar.gz >/dev/null 2>&1
  $ on old sh -c 'echo 127.0.0.1 old >>/etc/hosts; mount -t tmpfs -o mode=755 opt /opt; mkdir -p /etc/slurm/parts; echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf; cat >/etc/slurm/slurm.conf' <<EOF
  > AccountingStorageType=accounting_storage/slurmdbd
  > AccountingStorageEnforce=associations,limits,qos
  > PriorityType=priority/multifactor
  > Licenses=tool:4
  > GresTypes=gpu
  > NodeName=n[1-2] CPUs=4 RealMemory=4000 Features=fast Gres=gpu:2
  > Include /etc/slurm/parts/main.conf
  > EOF
  $ on old sh -c 'echo PartitionName=main Nodes=ALL Default=YES DefMemPerCPU=100 >/etc/slurm/parts/main.conf
  >   for n in 0 1; do mknod /run/gpu$n c 1 3; done; echo "Name=gpu File=/run/gpu[0-1]" >/etc/slurm/gres.conf'
  $ on old $project/tests/harness/slurm-cluster up /etc/slurm || exit
  $ on old env SLURM_CONF=/etc/slurm/slurm.conf sinfo -h -o %T | grep -qx idle || exit
  $ export SLURM_CONF=/etc/slurm/slurm.conf
  $ for name in sacct sacctmgr sbatch scancel scontrol squeue sshare; do eval "$name() { on old $name \"\$@\"; }"; done
  $ step() { on old bash -ec "$(awk -v n=$1 '/^```/ { fences++; next } fences == 2 * n - 1' $project/docs/migrating.md)"; }

Accounts, history and reservations.

  $ { sacctmgr -i add qos high Priority=10 MaxWall=60 MaxJobsAccruePU=7 Description=urgent
  >   sacctmgr -i add account physics GrpTRES=cpu=16 Fairshare=30 QOS=normal,high; sacctmgr -i add user alice,bob Account=physics MaxJobs=5; } >/dev/null
  $ as_on old alice sbatch -QW -J $'two\nlines|too' -n2 --wrap 'srun sleep 2'; as_on old bob sbatch -QW --wrap 'exit 3'
  [3]
  $ as_on old bob sbatch -QH --wrap true; scancel 3
  $ { scontrol create Reservation=care Start=now+1day Duration=60 Nodes=n1 Users=root Flags=DAILY,MAINT
  >   scontrol create Reservation=part Start=now+3days Duration=30 Nodes=n2 CoreCnt=2 Accounts=physics Licenses=tool:1; } >/dev/null

Job 4 runs, and the rest wait. Job 11's name would pass for root's in scontrol's output, and job 5's comment for
an option that reads a file.

  $ as_on old alice sbatch -Q -t30 --wrap 'until [ -e go ]; do sleep 0.2; done'; eventually 'squeue -ht R | grep .'
  $ scontrol update PartitionName=main State=DOWN
  $ printf '%s\n' '#!/bin/sh' '#SBATCH --open-mode=append' 'echo $1 $COLOUR $(umask) $(id -un) ${SLURM_ARRAY_TASK_ID:-}' >job.sh
  $ echo earlier >o-5; chmod 666 o-5
  $ (umask 027; as_on old alice env COLOUR='deep red' sbatch -Q -J 'a b' --comment='Features=x --bbf=/etc/passwd y' -N1-2 -n4 -c2 --mem-per-cpu=50 -t10 -q high -C fast \
  >   -L tool:1 --mail-type=END,FAIL -o o-%j -e e-%j --nice=5 --no-requeue job.sh first)
  $ as_on old bob sbatch -Q -a 1-5:2%2 -d afterok:5 -t5 --gres=gpu:1 --mem=1536 -x n1 job.sh task
  $ as_on old bob sbatch -Q -d 'afterany:6?afterok:5' -t5 -N2 --ntasks-per-node=2 --exclusive --signal=B:USR1@30 job.sh two words
  $ as_on old alice sbatch -Q -t5 -n1 : -n2 --gpus-per-task=1 job.sh parts
  $ as_on old alice sbatch -QH -t5 --begin=now+2days --deadline=now+9days --wrap 'echo -O'
  $ as_on old alice sbatch -Q -d afterok:4 -t5 -J $'x\n   UserId=root(0) GroupId=root(0)' job.sh last
  $ as_on old bob sbatch -Q -t5 job.sh regretted
  $ eventually '[[ $(sacct -aXn -j 5,7,8,10,11,12 | wc -l) -ge 7 ]]'
  $ slurm_side() { on old sh -c 'find /etc/slurm -path /etc/slurm/run -prune -o -type f -exec cksum {} + -o -type l -print; ls /etc/slurm/run/state | grep sluice'
  >   sacctmgr -P show transactions; squeue -o '%i %T %l %E'; scontrol show reservation; }
  $ slurm_side >before; step 1 | grep -v ': note: '
  Configuration:
    Copied: cgroup.conf, gres.conf, parts/main.conf, slurm.conf, slurmdbd.conf.
    slurm.conf: StateSaveLocation is left out, since it is Slurm's.
    slurm.conf: SlurmdSpoolDir is left out, since it is Slurm's.
    slurm.conf: SlurmdLogFile is left out, since it is Slurm's.
    slurm.conf: SlurmctldPort is 7817, so that both controllers can run.
  Not needed, or under another name:
  Would carry over:
    records of accounts, users and QOS: 10
    jobs that have ended, with their usage: 3
    reservations: 2
    pending jobs, now held: 6
    job ids go on from 13
  To check before the release:
    job 7: Slurm does not show how its arguments were quoted, so they are now 2 words
  Left behind:
    job 11: it waits for job 4, which runs on Slurm; migrate again once that has ended
    the jobs that run; migrate again once they have ended
  $ on old sh -c 'ls /etc/sluice /var/lib/sluice 2>/dev/null'
  [2]

A first run while a job still runs, after one that failed.

  $ migrate() { on old /opt/sluice/bin/sluice migrate "$@" /etc/slurm/slurm.conf /etc/sluice; }
  $ mkdir broken; ln -s /usr/bin/{sacctmgr,scontrol,sdiag,sinfo,squeue,strigger} broken
  $ printf '%s\n' '#!/bin/sh' '/usr/bin/sacct "$@" | sed s/FAILED/NONSENSE/' >broken/sacct; chmod +x broken/sacct
  $ migrate -q --slurm-bin $PWD/broken
  sluice: error: */jobs:*: State cannot be 'NONSENSE' (glob)
  The store is as it was.
  [1]
  $ step 3 | sed -n '/^Carried/,$p'
  Carried over:
    records of accounts, users and QOS: 10
    jobs that have ended, with their usage: 3
    reservations: 2
    pending jobs, now held: 6
    job ids go on from 13
  To check before the release:
    job 7: Slurm does not show how its arguments were quoted, so they are now 2 words
  Left behind:
    job 11: it waits for job 4, which runs on Slurm; migrate again once that has ended
    the jobs that run; migrate again once they have ended
  Once Slurm is stopped, release the jobs that it did not hold:
    xargs -r scontrol release </var/lib/sluice/migrated-jobs
  $ slurm_side | diff before -

The rest of the manual, with Sluice already up and a job and a task cancelled meanwhile.
It must then show what Slurm showed.

  $ on old env -u SLURM_CONF /opt/sluice/bin/sluice up -q; scancel 12 6_3
  $ touch go; step 2; step 3 | sed -n '/^Carried/,$p'
  Carried over:
    records of accounts, users and QOS: 0
    jobs that have ended, with their usage: 1
    reservations: 0
    pending jobs, now held: 1, besides 5 that came before
    job ids go on from 13
  No longer pending on Slurm, so cancel them here: 12.
  Once Slurm is stopped, release the jobs that it did not hold:
    xargs -r scontrol release </var/lib/sluice/migrated-jobs
  $ shown() {
  >   sacctmgr -nP show assoc format=account,user,share,grptres,maxjobs,qos | sort
  >   sacctmgr -nP show qos format=name,priority,maxwall,maxjobsaccruepu,description | grep high
  >   sacct -anP -j 2,3,4 -o jobid,user,account,state,exitcode,submit,end; sacct -anP -j 1 -o jobid,elapsed,alloccpus
  >   squeue -h -o '%i|%u|%g|%a|%q|%k|%l|%y|%f|%W|%x|%V|%E|%Z' | sort
  >   for job in 5 6 7 8 10; do scontrol show job $job | field Requeue Deadline NumTasks CPUs/Task NtasksPerN:B:S:C MinMemoryCPU MinMemoryNode \
  >     MailType TresPerNode TresPerTask | sed 's/gres:/gres\//; s/gpu=/gpu:/; s/1.50G/1536M/; /=cpu=/d' | xargs; done
  >   scontrol show reservation | field ReservationName StartTime EndTime Nodes CoreCnt Flags Users Accounts Licenses | xargs
  > }
  $ shown >slurm.txt; step 4 | head -1
  The cluster is already up, with nodes n[1-2].
  $ export SLURM_CONF=/etc/sluice/slurm.conf PATH=/opt/sluice/bin:$PATH; scancel 12; shown | diff slurm.txt -
  $ squeue -h -o %r | uniq; sshare -nP -A physics -u alice -o User,RawUsage | grep -c '^alice|[1-9]'
  JobHeldUser
  1
  $ step 5; eventually '[[ $(squeue -h -o %i) == 10 ]]'; cat o-5 slurm-{6_*,7,8,11}.out
  earlier
  first deep red 0027 alice
  task 0022 bob 1
  task 0022 bob 5
  two 0022 bob
  parts 0022 alice
  last 0022 alice
  $ as_on old alice sbatch --parsable -H --wrap true | awk '$1 > 12 { print "above" }'
  above

Slurm has stopped.

  $ migrate -q 2>&1 | cut -c1-39
  sluice: error: Slurm's scontrol failed:
