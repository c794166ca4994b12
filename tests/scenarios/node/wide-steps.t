A step on more nodes than one daemon has branches goes through other nodes, and outlasts their restarts.

  $ cluster_up <<EOF
  > NodeName=n[1-70] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ salloc -Q -N70 --no-shell; echo hello | srun --jobid=1 sh -c 'echo $(cat) $SLURMD_NODENAME' | sort -u | grep -c '^hello n'
  70
  $ srun --jobid=1 sh -c 'echo before; read word; echo $word' < <(until [[ -e go ]]; do sleep 0.1; done; echo after) >out &
  $ eventually '[[ $(wc -l <out) == 70 ]]'; sstat -j 1.1 -nP -o NTasks
  70

With 69 nodes in 64 branches, the last two share one.

  $ cluster kill n69; touch go; eventually '[[ $(grep -c after out) == 68 ]]'; cluster start n69; wait $!; sort out | uniq -c | xargs
  70 after 70 before
