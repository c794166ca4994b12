SIGKILL to node daemons at seeded moments loses no job or step, and runs none twice.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=1
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ jobs_stream() {
  >   for n in {1..100000}; do
  >     [[ -e stop ]] && break
  >     sbatch -Q -W -a 0-7 -o /dev/null --wrap "echo $n.\$SLURM_ARRAY_TASK_ID >>ran; sleep 0.0\$SLURM_ARRAY_TASK_ID; exit \$SLURM_ARRAY_TASK_ID"
  >     echo $? >>statuses; printf "$n.%s\n" {0..7} >>asked
  >   done
  > }
  $ steps_stream() {
  >   for n in {1..100000}; do
  >     [[ -e stop ]] && break
  >     srun -Q -N2 "${@:2}" sh -c "echo $1$n.\$SLURM_PROCID | tee -a ran; exit 7" 2>>errors >>printed
  >     echo $? >>statuses; printf "$1$n.%s\n" 0 1 >>asked
  >   done
  > }
  $ salloc -Q -N2 --no-shell; jobs_stream & steps_stream inside --jobid=1 & steps_stream alone &
  $ RANDOM=11; for round in {1..30}; do sleep 0.$((RANDOM % 2))$((RANDOM % 10)); node=n$((RANDOM % 2 + 1)); cluster kill $node; cluster start $node; done
  $ touch stop; wait; scancel 1; wait_empty; sort -u statuses; grep -v 'Exited with exit code 7' errors
  7
  [1]
  $ diff <(sort asked) <(sort ran); diff <(grep '^[a-z]' asked | sort) <(sort printed)

Each array task has its own exit code, and each step its record.

  $ sacct -nXP --name=wrap -o JobID,ExitCode | grep -vE '_(.)\|\1:0$'
  [1]
  $ diff <(sacct -nP -j 1 -o JobID,State | grep -c '^1\.[0-9]*|FAILED') <(grep -c '^inside.*\.0$' asked)
  $ eventually '[[ $(sinfo -h -o %T) == idle ]]'

The job's own srun learns how a silent step ended while the daemon was away.

  $ srun -Q -w n1 sh -c 'echo $$ >pid; until [ -e go ]; do sleep 0.05; done; exit 9' 2>/dev/null & eventually 'test -s pid'
  $ cluster kill n1; touch go; eventually '! test -e /proc/$(cat pid)'; cluster start n1; wait $!
  [9]

A node that has lost its spool does not start its jobs again: they count as lost with the node.

  $ id=$(sbatch --parsable --no-requeue -w n2 -o /dev/null --wrap 'echo $PPID >>once; exec sleep 300'); eventually 'test -s once'
  $ cluster kill n2; kill -KILL $(cat once); rm $CLUSTER_DIR/spool/n2/journal; cluster start n2; wait_state $id NODE_FAIL; wc -l <once
  1
