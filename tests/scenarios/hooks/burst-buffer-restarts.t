A controller that is killed in each stage of a burst buffer takes that stage up again, and runs each job once.

  $ cp $SCENARIO_DIR/burst_buffer.lua $CLUSTER_DIR
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > BurstBufferType=burst_buffer/lua
  > EOF
  $ submit() { as alice sbatch -Q --bb="#BB_LUA pool=fast capacity=$1" --wrap "echo \$BUFFER >>ran; $2"; }
  $ touch wait.data_in.1 wait.pre_run.2 wait.post_run.3 wait.data_out.4 wait.teardown.5 grow.6
  $ for job in 1 2 3 4 5; do submit 1K; done; submit 1K 'until [ -e go ]; do sleep 0.1; done'
  $ eventually '[[ $(cat pid.* | wc -l) == 5 ]] && grep -q 6 ran'; submit 2K; wait_reason 7 BurstBufferResources

The functions die with the controller, and the space stays counted.

  $ cluster kill controller; for pid in $(cat pid.*); do eventually "! grep -s '^State:.[SR]' /proc/$pid/status"; done
  $ rm pid.*; cluster start controller; eventually '[[ $(cat pid.* | wc -l) == 5 ]]'
  $ rm wait.*; touch go; wait_empty; eventually '! scontrol show burst | grep JobID'
  $ sort ran | xargs; sacct -nXP -o State | uniq
  /fast/1 /fast/2 /fast/3 /fast/4 /fast/5 /fast/6 /fast/7
  COMPLETED
  $ for job in 1 2 3 4 5 6; do cut -d' ' -f1 calls.$job | grep -vE '^test|real_size|paths' | xargs; done
  setup data_in teardown setup data_in pre_run post_run data_out teardown
  setup data_in pre_run pre_run post_run data_out teardown
  setup data_in pre_run post_run post_run data_out teardown
  setup data_in pre_run post_run data_out data_out teardown
  setup data_in pre_run post_run data_out teardown teardown
  setup data_in pre_run post_run data_out teardown
