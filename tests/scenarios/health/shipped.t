The shipped scripts, against stand-ins for the tools and files that they read.

  $ cluster_up <<<'NodeName=n1'
  $ mkdir tools; PATH=$PWD/tools:$PATH
  $ tool() { { echo '#!/bin/bash'; cat; } | install -m 755 /dev/stdin tools/$1; }
  $ check() { bash -c "$(sluice health shipped $1)" "$@" >said 2>&1; echo $? $(tail -n 1 said); }
  $ export SLUICE_GPUS=2 SLUICE_OTHER_JOBS=0 SLUICE_USER_JOBS=0 SLUICE_CHECK_HOLDS=0 SLUICE_CHECK_WHEN=before

Each has sound defaults.

  $ sluice health shipped | sed 's/^/CheckName=/' >$CLUSTER_DIR/health.conf
  $ sluice check $SLURM_CONF 2>&1 | grep health.conf
  [1]

  $ tool nvidia-smi <<'EOF'
  > case $1 in --query-gpu*) cat gpus ;; --query-remapped*) cat rows ;; --query-compute*) cat pids ;; esac
  > EOF
  $ touch pids; echo '0000:01:00.0, No, No' >rows
  $ for second in '1, [N/A], Not Active' '1, 3, Not Active' '1, 0, Active' ''; do
  >   printf '0, 0, Not Active\n%s\n' "$second" >gpus; check gpu-health
  > done
  0
  1 GPU 1 has 3 uncorrected memory errors
  1 GPU 1 is slowed down by heat or power
  1 only 1 of 2 GPUs answer
  $ echo '0000:01:00.0, Yes, No' >rows; SLUICE_GPUS=1 check gpu-health; SLUICE_GPUS=0 check gpu-health
  1 GPU 0000:01:00.0 has memory rows that are not remapped
  77
  $ check gpu-busy; seq 7 8 >pids; check gpu-busy; SLUICE_OTHER_JOBS=1 check gpu-busy
  0
  1 processes are left on the GPUs: 7 8
  77

  $ printf 'MemTotal: 1000 kB\nMemAvailable: 700 kB\n' >meminfo; check idle-memory 20 meminfo; check idle-memory 30 meminfo
  1 30% of the memory is used with no job running
  0
  $ tool df <<<'echo "Use% IUse%"; echo "10% $(<full)%"'
  $ for full in 84 85; do echo $full >full; check disk-full; done
  0
  1 / is 85% full
  $ for full in 81 80; do echo $full >full; SLUICE_CHECK_HOLDS=1 check disk-full; done
  1 / is 81% full
  0
  $ check nvme-raid sys; mkdir -p sys/block/md0/md; echo 0 >sys/block/md0/md/degraded; check nvme-raid sys
  77
  0
  $ echo 1 >sys/block/md0/md/degraded; check nvme-raid sys
  1 RAID md0 is degraded

Cleaning takes only the user's own files, follows no link, and waits for the user's last job.

  $ export SLURM_JOB_ID=7 SLURM_JOB_UID=$(id -u alice) SLURM_JOB_GID=$(id -g alice) SLURM_JOB_GPUS=0,1
  $ fill() { as alice bash -c 'mkdir -p scratch/a/b; touch scratch/a/b/c kept/own; ln -s ../kept scratch/link'; sleep 0.1; }
  $ install -d -m 1777 scratch kept; as bob touch scratch/bob; fill
  $ check clean-scratch; SLUICE_USER_JOBS=1 check clean-scratch scratch; check clean-scratch scratch; echo scratch/* kept/*
  99 Arguments must name the folders to clean
  77
  0
  scratch/bob kept/own
  $ tool ipcrm <<<'true'; fill; check clean-shared-memory scratch; echo scratch/* kept/*
  0
  scratch/bob kept/own
  $ check drop-page-cache caches; cat caches
  0
  3
  $ check job-tmpfs jobs; stat -c '%U %a' jobs/job_7; SLUICE_CHECK_WHEN=after check job-tmpfs jobs; ls jobs; check job-tmpfs scratch
  0
  alice 700
  0
  99 others can write to scratch
  $ check dcgm-job-map map; SLURM_JOB_ID=8 SLURM_JOB_GPUS=1 check dcgm-job-map map; SLUICE_CHECK_WHEN=after check dcgm-job-map map
  0
  0
  0
  $ grep -r . map
  map/1:8
  $ layer=$PWD/kept/$(printf %064d 1); as alice install -m 600 /dev/null $layer; check enroot-permissions $PWD/kept; stat -c %a $layer
  0
  644

  $ tool dcgmi <<<'echo "| Memory | $(<verdict) - All |"'
  $ for verdict in Pass Fail; do echo $verdict >verdict; check gpu-burn-in; done
  0 DCGM's tests passed
  1 DCGM Memory Fail - All
  $ check network-burn-in; tool srun <<<'"${@:3}"'
  99 there is no all_reduce_perf
  $ tool all_reduce_perf <<<'echo "# Out of bounds values : 0 OK"; echo "# Avg bus bandwidth    : 95.5 "'
  $ check network-burn-in 90; check network-burn-in 100
  0 the bus bandwidth is 95.5 GB/s
  1 the bus bandwidth is 95.5 GB/s
