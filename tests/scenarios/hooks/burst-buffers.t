burst_buffer.lua: a job's stages, pools, and what waits for them.

  $ cp $SCENARIO_DIR/burst_buffer.lua $CLUSTER_DIR
  $ printf 'PollInterval=1\nDenyUsers=carol\n' >$CLUSTER_DIR/burst_buffer.conf
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > BurstBufferType=burst_buffer/lua
  > SchedulerParameters=sched_interval=3600,bf_interval=3600
  > EOF
  $ stage() { eventually "scontrol show job $1 | grep -q 'BurstBufferState=$2\b'"; }

H7: the job starts as soon as its stage-in ends, with no periodic pass to help it.

  $ printf '#!/bin/sh\n#BB_LUA pool=fast capacity=8000 to=%%u.%%j\necho $BUFFER; srun printenv BUFFER; exit 3\n' >job
  $ touch wait.data_in.1 busy.test_data_in.1 wait.pre_run.1 wait.data_out.1; as alice sbatch -Q job
  $ wait_reason 1 BurstBufferStageIn; scontrol show burst | grep -E 'PoolName|JobID' | mask | sed 's/([0-9]*)//'
    PoolName[0]=fast Granularity=1KiB TotalSpace=10KiB FreeSpace=2KiB UsedSpace=8KiB
      JobID=1 CreateTime=TIME Pool=fast Size=8KiB State=staging-in UserID=alice
  $ rm wait.data_in.1; wait_state 1 CONFIGURING; stage 1 pre-run; test -e slurm-1.out
  [1]
  $ rm wait.pre_run.1; stage 1 staging-out; cat slurm-1.out; squeue -h -j 1 -o %T
  /fast/1
  /fast/1
  STAGE_OUT

Until it has staged out, its space is taken. A dependent job waits for that if it has a buffer, or asks to.

  $ as alice sbatch -Q --bb='#BB_LUA pool=fast capacity=3K' --wrap true
  $ as alice sbatch -Q -d afterany:1 --bb='#BB_LUA' --wrap true
  $ as alice sbatch -Q -d afterburstbuffer:1 --wrap true
  $ as alice sbatch -Q -d afterany:1 --wait --wrap true; squeue -h -t pending -S i -o '%i %r'
  2 BurstBufferResources
  3 Dependency
  4 Dependency
  $ rm wait.data_out.1; wait_empty; stage 1 complete; cat calls.1; sacct -nXP -o State | xargs
  setup fast 8192
  data_in #BB_LUA pool=fast capacity=8000 to=alice.1
  test_data_in
  test_data_in
  real_size
  paths
  pre_run n1
  post_run 3
  data_out
  test_data_out
  teardown false
  FAILED COMPLETED COMPLETED COMPLETED COMPLETED

srun, a file of directives, and each task of an array.

  $ echo '#BB_LUA' >directives; as alice srun -Q --bbf=directives printenv BUFFER
  /fast/6
  $ as alice sbatch -Q -a 1-2 --bb='#BB_LUA %A_%a' --wait --wrap true; grep -h ^data_in calls.{7,8} | sort
  data_in #BB_LUA 7_1
  data_in #BB_LUA 7_2
  $ scontrol show bbstat pools all
  pools+all

Refusals.

  $ for bb in 'pool=slow' 'pool=fast capacity=11K' 'capacity=lots' forbidden; do as alice sbatch --bb="#BB_LUA $bb" --wrap true; done
  sbatch: error: no pool is called slow
  sbatch: error: Batch job submission failed: Burst Buffer request invalid
  sbatch: error: pool fast has 10KiB in all
  sbatch: error: Batch job submission failed: Burst Buffer resource limit exceeded
  sbatch: error: 'lots' is no capacity
  sbatch: error: Batch job submission failed: Burst Buffer request invalid
  sbatch: error: burst_buffer/lua: alice may not
  sbatch: error: Batch job submission failed: Burst Buffer request invalid
  [1]
  $ as carol sbatch job
  sbatch: error: Batch job submission failed: Burst Buffer permission denied
  [1]
