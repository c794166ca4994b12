Without --duplicates, sacct shows no final state for a job that will run again.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ sbatch -Q -W -J over --wrap 'exit 1'; scontrol requeue 1
  $ sbatch -Q -J flow --wrap 'trap "" TERM; touch began; until [ -e go ]; do sleep 0.1; done'; eventually 'test -e began'
  $ scontrol update NodeName=n1 State=DOWN Reason=test
  $ states() { sacct -XnP -o State "$@" | xargs; }

The last attempt is still ending. Then the next waits for its begin time, which hides it from a search by name.

  $ states -j 2; states --name flow; states -D -j 2
  REQUEUED
  REQUEUED
  NODE_FAIL
  $ touch go; wait_state 2 PENDING
  $ states -j 1,2; states --name over,flow; states -D -j 1,2
  PENDING PENDING
  REQUEUED REQUEUED
  FAILED PENDING NODE_FAIL PENDING

Row N4: the node stays down through a restart and a new registration, until ResumeAfter has passed.

  $ cluster kill controller; cluster kill n1; cluster start controller; cluster start n1
  $ eventually 'sinfo -h -o %T | grep -x down'; scancel 1 2; states -j 1,2
  CANCELLED by 0 CANCELLED by 0
  $ scontrol update NodeName=n1 State=DOWN Reason=brief ResumeAfter=1; cluster kill controller; cluster start controller
  $ eventually 'sinfo -h -o %T | grep -x idle'
