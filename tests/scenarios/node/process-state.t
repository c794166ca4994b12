What a job's processes start with.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ cat >state <<'EOF'
  > #!/bin/bash
  > id -Gn
  > ls /proc/self/fd | xargs
  > echo to a path >/dev/stdout
  > EOF
  $ chmod +x state

The user's groups, and no descriptor but the three streams (ls opens the fourth).

  $ diff <(as alice srun -Q --mpi=none ./state) <(id -Gn alice; echo 0 1 2 3; echo to a path)
  $ as carol sbatch -Q -W -o batch --wrap './state | cat'; diff batch <(id -Gn carol; echo 0 1 2 3; echo to a path)

No signal is blocked or ignored.

  $ as alice srun -Q grep -E '^Sig(Blk|Ign)' /proc/self/status | xargs
  SigBlk: 0000000000000000 SigIgn: 0000000000000000
  $ printf '#!/usr/bin/env -S grep -hE ^Sig(Blk|Ign) /proc/self/status\n' >signals; sbatch -Q -W -o got signals; xargs <got
  SigBlk: 0000000000000000 SigIgn: 0000000000000000

A job that is submitted from a job, or from a step, hears nothing of that one.

  $ sbatch -Q -W -a 4 -c2 -n2 --mem-per-cpu=200 -o /dev/null --wrap 'srun -n1 sbatch -Q -W --mem=300 -o inner --wrap env'
  $ grep -E '^(SLURM_(ARRAY|STEP|NTASKS|NPROCS|CPUS_PER|TRES|MEM|CPU_BIND|SRUN)|PMI)' inner
  SLURM_MEM_PER_NODE=300
  $ cut -d= -f1 inner | grep ^SLU | sort | uniq -d

It gets its node's socket, whatever it inherited.

  $ sbatch -Q -W --export=ALL,SLUICE_SOCKET=/nowhere -o socket --wrap 'test -S "$SLUICE_SOCKET" && squeue -h -o %j'; cat socket
  wrap

NONE loads the login environment, over which named variables win; NIL does not.

  $ show='echo ${LOGNAME-none} ${HOME-none} ${MINE-none}'
  $ MINE=1 as alice sbatch -Q -W -o login --export=NONE --wrap "$show"; as alice sbatch -Q -W -o nil --export=NIL --wrap "$show"
  $ as alice sbatch -Q -W -o named --export=MINE=2,LOGNAME=other --wrap "$show"; cat login named nil | sed "s#$(getent passwd alice | cut -d: -f6)#HOME#"
  alice HOME none
  other HOME 2
  none none none

A script that changes its own file does not change the next job's.

  $ printf '%s\n' '#!/bin/sh' 'echo ran >>runs; chmod u+w $0; printf "#!/bin/sh\nexit 1\n" >$0; exit 0' >selfish
  $ as alice sbatch -Q -W -o /dev/null -a 1-3%1 selfish; uniq -c runs | xargs
  3 ran

Two users' jobs never share a supervisor, and so a session.

  $ for user in alice bob alice bob alice; do as $user srun -Q sh -c 'echo $PPID $USER'; done | sort -u | cut -d' ' -f1 | uniq -d

A daemon's standing with the out-of-memory killer does not pass to its jobs.

  $ cluster kill n1; choom -n 500 -- "$LAUNCHER" start "$CLUSTER_DIR" n1; as alice srun -Q cat /proc/self/oom_score_adj
  0
