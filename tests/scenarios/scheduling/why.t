sluice why says what a job waits for.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000 Features=old
  > NodeName=n[3-4] CPUs=4 RealMemory=4000 Features=new
  > PartitionName=main Nodes=ALL Default=YES MaxTime=10:00:00
  > PartitionName=shut Nodes=ALL State=DOWN
  > DefMemPerCPU=100
  > Licenses=cad:2
  > MinJobAge=2
  > EOF
  $ job() { as alice sbatch --parsable -o /dev/null "$@" --wrap 'sleep 600'; }
  $ why() { as bob sluice why "$@" | mask | sed -E 's/(\(in|run for) [0-9:]{8}/\1 SPAN/'; }
  $ job -w n3 -c4 -t 60 -L cad:2; wait_state 1 RUNNING; why 1
  1
  Job 1 is running on n3.
  It started at TIME, and has run for SPAN.
  It reaches its time limit at TIME (in SPAN).
  $ job -N2 -c4 --mem=2G -t 30; why 2
  2
  Job 2 waits: it is first in line, and running jobs have the room that it needs.
  
  Partition main has 4 nodes.
    --cpus-per-task=4 rules out 2.
    --mem=2G rules out 2.
    2 nodes could take part, and it needs at least 2.
      1 with room now
      1 busy
    No job is ahead of it.
  
  It should start at TIME (in SPAN) on n[3-4].
  With --nodes=1 it would start now.
  $ job -C new -t 120; why 3 | sed -E 's/00:59:00|01:00:00/GAP/'
  3
  Job 3 waits: other jobs are ahead of it.
  
  Partition main has 4 nodes.
    --mem-per-cpu=100M rules out none.
    --constraint=new rules out 2.
    2 nodes could take part, and it needs at least 1.
      1 with room that is reserved, or promised to a job ahead, before it would end
      1 busy
    1 job is ahead of it, led by 2 (alice).
  
  It should start at TIME (in SPAN) on n3.
  With --time=GAP it would start now.
  With no --constraint it would start now.
  $ why $(job -L cad -t 5 -w n1) | head -2
  Job 4 waits: too few of its licenses are free.
  It asks for 1 of license cad: there are 2, with 2 in use and 0 reserved.

The causes that need no look at the nodes.

  $ why $(job -H)
  Job 5 waits: its owner has held it.
  To release it: scontrol release 5
  $ why $(job -d afterok:1,afterany:2,singleton)
  Job 6 waits: it depends on other jobs.
  Before it can start:
    job 1 must succeed
    job 2 must end
    its owner's earlier jobs of this name must end, first 1
  $ why $(job --begin=now+2hours)
  Job 7 waits: its begin time has not come.
  It may start at TIME (in SPAN).
  $ why $(job -p shut)
  Job 8 waits: the partition is down.
  $ id=$(job -a 1-5%1 -w n1 -t 5); wait_state ${id}_1 RUNNING; why $id; why ${id}_1 | head -1
  Job 9_[2-5%1] waits: its array may run only 1 task at a time.
  Its array has 1 task running and 4 waiting.
  Job 9_1 is running on n1.

Limits of the partition, and nodes that are away.

  $ why $(job -t 15:00:00 -w n2)
  Job 11 waits: its time limit is longer than the partition allows.
  
  Partition main has 4 nodes.
    It asks for 15:00:00, and the limit is 10:00:00.
    --mem-per-cpu=100M rules out none.
    --nodelist=n2 rules out 3.
    1 node could take part, and it needs at least 1.
      1 with room now
  
  With --time=10:00:00 it would start now.
  $ scontrol update NodeName=n2 State=DRAIN Reason=test; why $(job -w n2 -t 5)
  Job 12 waits: it needs nodes that are down, drained or away: n2.
  
  Partition main has 4 nodes.
    --mem-per-cpu=100M rules out none.
    --nodelist=n2 rules out 3.
    1 node could take part, and it needs at least 1.
      1 down, drained or away
    3 jobs are ahead of it, led by 2 (alice), 3 (alice), 4 (alice).
  
  Its start is unknown until those nodes are back.
  With no --nodelist it would start now.

Jobs that are over, and their dependents. Once a job has left the queue, only its owner is told.

  $ id=$(as alice sbatch --parsable -w n1 -t 1 -H -o /dev/null --wrap 'exit 3'); next=$(job -d afterok:$id)
  $ scontrol release $id; wait_reason $next DependencyNeverSatisfied; why $next
  Job 14 waits: it depends on what can no longer happen.
  Before it can start:
    job 13 must succeed, and it did not
  To run it anyway: scontrol update JobId=14 Dependency=
  $ eventually "! squeue -j $id"; as alice sluice why $id | head -1; why $id
  Job 13 failed with exit code 3.
  sluice: error: Invalid job id specified: 13
  $ id=$(sbatch --parsable -w n1 -t 1 -o /dev/null/out --wrap true); sluice wait $id; sluice why $id | head -1
  Job 15 could not start: cannot open /dev/null/out: Not a directory.

  $ sluice why; sluice why 1 2; sluice why 1.0; sluice why x; sluice why 999
  sluice: error: name one job, or some nodes
  sluice: error: name one job, or some nodes
  sluice: error: 1.0 is a step; name its job
  sluice: error: x is neither a job nor a node
  sluice: error: Invalid job id specified: 999
  [1]
