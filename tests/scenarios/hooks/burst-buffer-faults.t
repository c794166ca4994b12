A function of burst_buffer.lua that fails, crashes or hangs costs its own job, and is named.

  $ cp $SCENARIO_DIR/burst_buffer.lua $CLUSTER_DIR
  $ printf 'OtherTimeout=3\nValidateTimeout=2\n' >$CLUSTER_DIR/burst_buffer.conf
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > BurstBufferType=burst_buffer/lua
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ stage() { eventually "scontrol show job $1 | grep -q 'BurstBufferState=$2\b'"; }
  $ why() { eventually "scontrol show job $1 | grep -q SystemComment"; scontrol show job $1 | sed -n 's/ *SystemComment=//p'; }
  $ calls() { cut -d' ' -f1 calls.$1 | grep -v ^test | xargs; }
  $ touch fail.data_in.1 crash.pre_run.2 wait.setup.3 fail.data_out.4 fail.teardown.5 wait.data_in.6
  $ for job in 1 2 3 4 5 6; do as alice sbatch -Q --bb='#BB_LUA pool=fast capacity=1K' --wrap "touch ran.$job"; done
  $ as alice sbatch --bb='#BB_LUA loop' --wrap true 2>&1 | head -1
  sbatch: error: burst_buffer/lua: burst_buffer.lua took more than 2 s

A failure before the start holds the job. A failed stage-in keeps its buffer, to be looked at.

  $ eventually '[[ $(squeue -h -t pending -j 1,2,3 -o %r | grep -c ^BurstBufferOperation) == 3 ]] && grep teardown calls.2'
  $ squeue -h -j 1,2,3 -S i -o '%i %Q %r'
  1 0 BurstBufferOperation, burst_buffer/lua: slurm_bb_data_in: no luck
  2 0 BurstBufferOperation, burst_buffer/lua: slurm_bb_pre_run: burst_buffer.lua crashed or exited
  3 0 BurstBufferOperation, burst_buffer/lua: slurm_bb_setup: burst_buffer.lua took more than 3 s
  $ calls 1; calls 2; ls ran.[123] 2>/dev/null
  setup data_in
  setup data_in real_size paths pre_run teardown
  [2]
  $ rm fail.data_in.1 crash.pre_run.2; scontrol release 1,2; wait_state 1,2 COMPLETED; stage 1 complete; calls 1
  setup data_in teardown setup data_in real_size paths pre_run post_run data_out teardown

So does a failed stage-out, until scancel --hurry. A teardown is tried three times.

  $ why 4; squeue -h -j 4 -o %T; as alice scancel --hurry 4; stage 4 complete; tail -1 calls.4
  burst_buffer/lua: slurm_bb_data_out: no luck
  STAGE_OUT
  teardown true
  $ stage 5 complete; grep -c teardown calls.5
  3

Cancelling kills the function that runs, and stages nothing out.

  $ eventually 'test -s pid.data_in.6'; as alice scancel 3 6; stage 3 complete; stage 6 complete; calls 6
  setup data_in teardown
  $ eventually "! grep -s '^State:.[SR]' /proc/$(cat pid.data_in.6)/status"
  $ scontrol show burst | field UsedSpace | tail -1; sinfo -h -o %T
  UsedSpace=0
  idle
