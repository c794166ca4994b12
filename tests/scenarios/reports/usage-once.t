Usage counts once: while a job runs, across requeues, suspensions and kills of the controller, and after it is forgotten.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MinJobAge=2
  > SchedulerParameters=requeue_delay=0
  > EOF
  $ report() { sreport -nP -t Seconds "$@" Start=now-2hours End=now; }
  $ used() { sacct -DXnP -o CPUTimeRAW "$@" | awk '{sum += $1} END {print sum}'; }
  $ agree() {
  >   for user in alice bob; do echo $(($(report cluster UserUtilizationByAccount Users=$user Format=Used) - $(used -u $user))); done
  >   echo $(($(report cluster Utilization Format=Allocated) - $(used -a)))
  > }
  $ RANDOM=7; for i in 1 2 3 4 5 6; do as $([ $((i % 2)) = 0 ] && echo alice || echo bob) sbatch -Q -o /dev/null -n $((RANDOM % 2 + 1)) --wrap 'sleep 600'; done
  $ wait_state 1,2,3,4,5,6 RUNNING; eventually '(($(report cluster Utilization Format=Allocated) > 0))'
  $ scontrol requeue 1,2; scontrol suspend 3,4; cluster kill controller; cluster start controller; sleep 1
  $ scontrol resume 3; scancel 5; scontrol update NodeName=n1 State=DOWN Reason=test; sleep 1; cluster kill controller
  $ cluster start controller; scancel -u alice; scancel -u bob; wait_empty; agree | xargs
  0 0 0
  $ eventually '[[ -z $(squeue -h -t all) ]]'; agree | xargs
  0 0 0
  $ (($(report job SizesByAccount PrintJobCount Grouping=100 | cut -d'|' -f3) == $(sacct -aDXnP -o Start | grep -c '^2')))
