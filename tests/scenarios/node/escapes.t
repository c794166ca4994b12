No process outlives its job or step, whatever it does to get away, and whichever of Sluice's processes dies.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ cat >escape <<'EOF'
  > #!/bin/bash
  > trap '' TERM HUP
  > (setsid sleep 300 & echo $! >>pids.$SLURM_JOB_ID)
  > (env -i setsid sh -c '(sleep 300 & echo $! >>'pids.$SLURM_JOB_ID'); exec sleep 300' & echo $! >>pids.$SLURM_JOB_ID)
  > until [[ $(wc -l <pids.$SLURM_JOB_ID) == 3 ]]; do sleep 0.02; done
  > echo $PPID >supervisor.$SLURM_JOB_ID
  > [[ -z $1 ]] || exec sleep 300
  > EOF
  $ chmod +x escape
  $ start() { id=$(as alice sbatch --parsable -o /dev/null escape stay); eventually "test -s supervisor.$id"; }
  $ states() { for pid in $(cat pids.$1); do cut -d' ' -f3 /proc/$pid/stat 2>/dev/null || echo gone; done | xargs; }
  $ why() { scontrol show job $1 | grep -o 'SystemComment=.*'; }

They have gone by the time that the job is reported to have ended.

  $ as alice sbatch -Q -W -o /dev/null escape; states 1
  gone gone gone
  $ as alice srun -Q ./escape; states 2
  gone gone gone

Suspending and cancelling reach them too.

  $ start; scontrol suspend $id; eventually '[[ $(states $id) == "T T T" ]]'
  $ scontrol resume $id; eventually '[[ $(states $id) == "S S S" ]]'
  $ scontrol listpids $id | awk 'NR > 1 { print $3 }' | uniq -c | xargs
  4 batch
  $ scontrol suspend $id; scancel $id; wait_state $id CANCELLED; states $id
  gone gone gone

A supervisor that is killed takes its job with it, and no other.

  $ start; other=$id; start; kill -KILL $(cat supervisor.$id); wait_state $id FAILED; states $id; why $id; states $other
  gone gone gone
  SystemComment=its supervisor died
  S S S

That needs no daemon.

  $ cluster kill n1; kill -KILL $(cat supervisor.$other); eventually '[[ $(states $other) == "gone gone gone" ]]'
  $ cluster start n1; wait_state $other FAILED; why $other
  SystemComment=its supervisor died

If the spawner is killed, running jobs go on and new ones start.

  $ start; kill -KILL $(ps -o ppid= -p $(cat supervisor.$id)); eventually 'sbatch -Q -W -o /dev/null --wrap true'; states $id
  S S S
  $ scancel $id; wait_state $id CANCELLED; states $id
  gone gone gone

A job that signals its own process group reaches nothing else.

  $ id=$(sbatch --parsable -o /dev/null --wrap 'kill -KILL 0'); wait_state $id FAILED; scontrol show job $id | field ExitCode; why $id
  ExitCode=0:9
  [1]

Once the node is idle, its spool holds no script and no supervisor.

  $ eventually '[[ -z $(find $CLUSTER_DIR/spool/n1 -mindepth 2) ]]'

A chain of processes, each of which forks and exits at once, does not outrun the end of its job.

  $ echo 'open F, ">hopping"; $end = time + 60; while (time < $end) { exit if fork }' >hop.pl
  $ id=$(sbatch --parsable -o /dev/null --wrap 'perl hop.pl; sleep 0.1'); wait_state $id COMPLETED 30; ls hopping
  hopping
