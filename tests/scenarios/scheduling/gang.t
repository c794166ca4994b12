Under GANG, jobs that share a CPU take turns.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=1000
  > PreemptMode=GANG
  > SchedulerTimeSlice=5
  > PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2
  > DefMemPerCPU=100
  > EOF
  $ for name in a b; do sbatch -Q -o /dev/null --wrap "echo \$\$ >$name; until [ -e gate ]; do sleep 0.1; done"; done
  $ eventually '[[ -s a && -s b ]] && grep "^State:.T" /proc/$(cat a)/status'
  $ touch gate; wait_state 1,2 COMPLETED
