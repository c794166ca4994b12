sluice why knows generic resources, reservations, several partitions and heterogeneous jobs.

  $ cluster_up <<EOF
  > GresTypes=scratch
  > NodeName=n1 CPUs=2 RealMemory=1000
  > NodeName=n2 CPUs=4 RealMemory=1000 Gres=scratch:4
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=brief Nodes=ALL MaxTime=5
  > DefMemPerCPU=100
  > EOF
  $ job() { sbatch --parsable -o /dev/null "$@" --wrap 'sleep 600'; }
  $ why() { sluice why "$@" | mask | sed -E 's/\(in [0-9:]{8}/(in SPAN/'; }
  $ wait_state $(job --gres=scratch:2 -t 30) RUNNING; why $(job --gres=scratch:4 -t 10 -p main,brief)
  Job 2 waits: it is first in line, and running jobs have the room that it needs.
  
  Partition main has 2 nodes.
    --mem-per-cpu=100M rules out none.
    --gres=scratch:4 rules out 1.
    1 node could take part, and it needs at least 1.
      1 busy
    No job is ahead of it.
  
  Partition brief has 2 nodes.
    It asks for 00:10:00, and the limit is 00:05:00.
    --mem-per-cpu=100M rules out none.
    --gres=scratch:4 rules out 1.
    1 node could take part, and it needs at least 1.
      1 busy
  
  It should start at TIME (in SPAN) on n2.
  With --gres=scratch:2 it would start now.
  $ scontrol -Q create reservation ReservationName=soon StartTime=now+1hour Duration=600 Nodes=ALL Users=alice Flags=MAINT >/dev/null
  $ why $(job -t 120) | sed -E 's/00:59:00|01:00:00/GAP/'
  Job 3 waits: the nodes that it needs are reserved for maintenance before it could end.
  
  Partition main has 2 nodes.
    --mem-per-cpu=100M rules out none.
    2 nodes could take part, and it needs at least 1.
      2 with room that is reserved, or promised to a job ahead, before it would end
    1 job is ahead of it, led by 2 (root).
  
  It should start at TIME (in SPAN) on n1.
  With --time=GAP it would start now.
  $ why $(as alice sbatch --parsable --reservation=soon -t 5 --wrap true)
  Job 4 waits: reservation soon has not begun.
  It may start at TIME (in SPAN).
  $ id=$(sbatch --parsable -t 5 --wrap true : -c4 -t 5); why $id+1
  Job 5+1 waits: other jobs are ahead of it.
  
  Partition main has 2 nodes.
    --cpus-per-task=4 rules out 1.
    --mem-per-cpu=100M rules out none.
    1 node could take part, and it needs at least 1.
      1 busy
    2 jobs are ahead of it, led by 2 (root), 3 (root).
  
  It should start at TIME (in SPAN).
