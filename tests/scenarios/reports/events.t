Events tell when nodes were out of service and how big the cluster was. They and past reservations outlast a restart.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ events() { sacctmgr -nP show events "$@" | mask; }
  $ job=$(sbatch --parsable -w n1 -o /dev/null --wrap 'sleep 600'); wait_state $job RUNNING
  $ scontrol update NodeName=n1 State=DRAIN Reason='bad disk'; events Event=Node
  $ scancel $job; wait_empty; scontrol update NodeName=n2 State=DOWN Reason=psu; sleep 1
  $ scontrol update NodeName=n1 State=RESUME; cluster kill controller; cluster start controller
  $ sacctmgr show events | mask
     Cluster NodeName                  TimeStart             TimeEnd  State                         Reason       User
  ---------- --------------- ------------------- ------------------- ------ ------------------------------ ----------
        test                 TIME             Unknown               Cluster Registered TRES
        test n1              TIME TIME  DRAIN                       bad disk    root(0)
        test n2              TIME             Unknown   DOWN                            psu    root(0)
  $ for filter in States=down CondFlags=Open 'Nodes=n[1,3]' 'Reason=bad disk' User=bob MinCPUs=5 End=now-1hour Clusters=other; do
  >   events "$filter" Format=Event,NodeName | xargs
  > done
  Node|n2
  Node|n2
  Node|n1
  Node|n1
  
  Cluster|
  
  
  $ sed -i 's/n\[1-2\]/n1/' $SLURM_CONF; scontrol reconfigure; events Format=NodeName,ClusterNodes,End,StateRaw,TRES%60 | sed 's/,energy.*,mem/,mem/; s/,pages.*//'
  |n[1-2]|TIME|0|billing=8,cpu=8,mem=8000M,node=2
  n1||TIME|514|billing=4,cpu=4,mem=4000M
  n2||TIME|1|billing=4,cpu=4,mem=4000M
  |n1|Unknown|0|billing=4,cpu=4,mem=4000M,node=1

A reservation's idle time goes to those who could have used it.

  $ report() { sreport -nP -t Seconds "$@" Start=now-2hours End=now; }
  $ sacctmgr -i add account bio >/dev/null; sacctmgr -i add user carol Account=bio >/dev/null
  $ scontrol create reservation ReservationName=field StartTime=now Duration=60 Nodes=n1 Users=carol >/dev/null
  $ as carol sbatch -Q --wait -o /dev/null --reservation=field --wrap 'sleep 1'; scontrol delete reservation=field
  $ cluster kill controller; cluster start controller
  $ IFS='|' read name nodes count allocated idle < <(report reservation Utilization Format=Name,Nodes,TresCount,Allocated,Idle)
  $ echo $name $nodes $count; ((allocated == $(sacct -nXP -u carol -o CPUTimeRAW) && idle > 0))
  field n1 4
  $ (($(report cluster UserUtilizationByAccount Users=carol Format=Used) == allocated + idle))
  $ IFS='|' read a b c d e total < <(report cluster Utilization Format=Allocated,Down,PlannedDown,Idle,Planned,Reported)
  $ ((b > 0 && a + b + c + d + e == total))
  $ sacctmgr -nP show reservation Format=Name,TRES
  field|cpu=4
