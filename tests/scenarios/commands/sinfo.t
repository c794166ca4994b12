sinfo's other options.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > NodeName=n10 CPUs=4 RealMemory=2000 Weight=7
  > NodeName=later CPUs=2 RealMemory=1000 State=FUTURE
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=a-long-partition Nodes=n2 MaxTime=90 MinNodes=1 MaxNodes=1
  > PartitionName=secret Nodes=n1 Hidden=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q -w n1 --wrap 'sleep 300'; wait_state 1 RUNNING; scontrol update NodeName=n2 State=DRAIN Reason=fan
  $ as alice sinfo
  PARTITION        AVAIL  TIMELIMIT  NODES  STATE NODELIST
  main*               up   infinite      1  drain n2
  main*               up   infinite      1    mix n1
  main*               up   infinite      1   idle n10
  a-long-partition    up    1:30:00      1  drain n2
  $ as alice sinfo -ah -o %R | xargs; SINFO_PARTITION=secret as alice sinfo -h -o %N
  main a-long-partition secret
  n1

A node in several partitions counts once where no partition is shown, and has a line in each with -N.

  $ sinfo -h -o '%D %C %c %w'; sinfo -hN -o %N | xargs
  3 1/5/2/8 2+ 1+
  n1 n1 n2 n2 n10

States.

  $ s() { sinfo -h -o %N "$@"; }
  $ s -t idle; s -t 'idle&drain'; s -t '~drain'; s -t MIX,drained; s -t cloud; s -r; s -d
  n[2,10]
  n2
  n[1,10]
  n[1-2]
  n[1-2,10]
  $ s -F; sinfo -h -t future -o '%N %T %t'; sinfo -h -n n2 -O StateComplete:
  later,n[1-2,10]
  later future futr
  idle+drain
  $ sinfo -t down -p main | mask
  PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
  main*        up   infinite      0    n/a
  $ sinfo -hlR | mask
  fan                  root(0)      TIME drain  n2
  $ cluster kill n10; eventually '[[ $(s -d) == n10 ]]'; sinfo -h -d -o %T
  idle*

With -R, -t stands in for the states that have a reason. A node that is in service takes none.

  $ scontrol update NodeName=n10 Reason=none-needed; sinfo -hR -t idle -S N -o '%N %E'
  n2 fan
  n10 none

Sorting, and every field that the help names.

  $ sinfo -hN -p main -S -m,-N -o %N | xargs; sinfo -h -S P -o %R | xargs; sinfo -h -S -#P -o %R | xargs
  n10 n2 n1
  a-long-partition main secret
  secret a-long-partition main
  $ fields=$(sinfo --help | sed '1,/^Fields/d; s/%. //g' | xargs | tr ' ' ,); sinfo -h -t mix -O "$fields" -S "$fields" | wc -l
  3
  $ sinfo -T; sinfo -t asleep 2>&1 | head -n 1
  No reservations in the system
  sinfo: error: Bad state string: "asleep"
