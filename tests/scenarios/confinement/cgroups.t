cgroup.conf keeps jobs and steps to their cores, memory and devices. The devices have no driver, so opening one that
is allowed gives "No such device".

  $ . "$SCENARIO_DIR/common.sh"; needs_cgroups; needs "two CPUs" '(($(nproc) >= 2))'
  $ for n in 0 1 2; do mknod -m 666 "$CLUSTER_DIR/gpu$n" c 60 $n; done
  $ echo "Name=gpu File=$CLUSTER_DIR/gpu[0-2]" >"$CLUSTER_DIR/gres.conf"
  $ printf 'Constrain%s=yes\n' Cores RAMSpace SwapSpace Devices >"$CLUSTER_DIR/cgroup.conf"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=$(nproc) Sockets=1 CoresPerSocket=$(nproc) RealMemory=1000 Gres=gpu:3
  > PartitionName=main Nodes=ALL Default=YES
  > GresTypes=gpu
  > DefMemPerCPU=50
  > KillWait=1
  > TaskPlugin=task/cgroup,task/affinity
  > EOF
  $ hog='dd if=/dev/zero of=/dev/null bs=200M count=1 status=none'

No process can widen its own set of CPUs.

  $ widen="taskset -c 0-4095 nproc"
  $ job -c1 "$widen"; job -c2 "$widen; srun -n1 -c1 --exact $widen"
  1
  2
  1

A job opens only its own GPUs, and a step only its part of those. The drivers' numbers then start at 0.

  $ cat >look <<EOF
  > for n in 0 1 2; do cat $CLUSTER_DIR/gpu\$n 2>&1 | grep -q 'not permitted' || printf 'gpu%s ' \$n; done
  > echo "CUDA_VISIBLE_DEVICES=\$CUDA_VISIBLE_DEVICES"
  > EOF
  $ job 'sh look'; job --gres=gpu:3 'sh look; srun --gres=gpu:1 sh look; srun --gres=none sh look'
  CUDA_VISIBLE_DEVICES=
  gpu0 gpu1 gpu2 CUDA_VISIBLE_DEVICES=0,1,2
  gpu0 CUDA_VISIBLE_DEVICES=0
  CUDA_VISIBLE_DEVICES=
  $ salloc -Q --no-shell --gres=gpu:1; job --gres=gpu:2 'sh look; echo $SLURM_JOB_GPUS'; scancel 5
  gpu1 gpu2 CUDA_VISIBLE_DEVICES=0,1
  1,2

A kill for memory is named in the output and the record, with the limit and the peak.

  $ job --mem=40 "exec $hog"
  slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch. Some of the step tasks have been OOM Killed.
  slurmstepd: error: step batch ran out of memory on n1: the limit was 40M, and the peak was 40M
  $ sacct -nP -j 7 -o JobID,State,ExitCode,SystemComment; scontrol show job 7 | field JobState Reason
  7|OUT_OF_MEMORY|0:125|step batch ran out of memory on n1: the limit was 40M, and the peak was 40M
  7.batch|OUT_OF_MEMORY|0:125|
  JobState=OUT_OF_MEMORY
  Reason=OutOfMemory

The next job, which may get the same groups, is not blamed for that.

  $ job --mem=40 'echo fine'; sacct -nPX -j 8 -o State
  fine
  COMPLETED

A step has a limit of its own. The job is out of memory only if its script then fails.

  $ job --mem=400 "srun --mem=40 $hog; srun $hog && echo fits"
  slurmstepd: error: Detected 1 oom_kill event in StepId=9.0. Some of the step tasks have been OOM Killed.
  slurmstepd: error: step 0 ran out of memory on n1: the limit was 40M, and the peak was 40M
  srun: error: n1: task 0: Out Of Memory
  fits
  $ job --mem=400 "srun -Q --mem=40 $hog 2>/dev/null"; as alice srun --mem=40 $hog 2>/dev/null; echo $?; wait_empty
  253
  $ sacct -nP -j 9,10,11 -o JobID,State
  9|COMPLETED
  9.batch|COMPLETED
  9.0|OUT_OF_MEMORY
  9.1|COMPLETED
  10|OUT_OF_MEMORY
  10.batch|FAILED
  10.0|OUT_OF_MEMORY
  11|OUT_OF_MEMORY
  11.0|OUT_OF_MEMORY

The other tasks go on, unless --oom-kill-step says otherwise. That also sees the end of a process that is no task.

  $ two="if [ \$SLURM_PROCID = 0 ]; then $hog; touch gone; fi; until [ -e gone ]; do sleep 0.1; done"
  $ srun -n2 --mem=40 sh -c "$two; echo survived" 2>/dev/null
  survived
  survived
  [253]
  $ job -n2 --mem=40 --oom-kill-step "srun sh -c '$two; sleep 600' 2>/dev/null; echo \$?"
  253

Limits outlast the daemon, also for an allocation that has no process meanwhile.

  $ salloc -Q --no-shell --mem=40; cluster kill n1; eventually '[[ -z $(our_groups) ]]'; cluster start n1
  $ srun --jobid=14 $hog 2>&1 | tail -1; scancel 14
  srun: error: n1: task 0: Out Of Memory

If a supervisor and its spawner both die, the cgroup still finds what the job had started.

  $ sbatch -Q -o /dev/null --wrap 'setsid sleep 600 & echo $! $PPID >pids; wait'; eventually '[[ -s pids ]]'
  $ read -r orphan supervisor <pids; kill -KILL $(ps -o ppid= $supervisor) $supervisor
  $ wait_empty; ps -o stat= $orphan | grep -v Z
  [1]

No group is left.

  $ eventually '! our_groups | grep job_'; our_groups | grep -q . && "$LAUNCHER" down "$CLUSTER_DIR"; eventually '[[ -z $(our_groups) ]]'
