After SIGTERM a script's children get KillWait to finish, even when the script itself ends at once.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > KillWait=30
  > SchedulerParameters=requeue_delay=0
  > SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
  > EOF
  $ cat >saver <<'EOF'
  > #!/bin/bash
  > trap 'sleep 0.3; echo saved >>saved; exit' TERM
  > touch up.$1
  > sleep 300 & wait
  > EOF
  $ chmod +x saver; sbatch -Q -o /dev/null --wrap './saver child & srun ./saver step; true'
  $ eventually 'test -e up.child -a -e up.step'; scancel 1; wait_state 1 CANCELLED 20; cat saved
  saved
  saved

A job that is suspended when it is cancelled still gets the line that says so.

  $ for i in 2 3 4; do
  >   sbatch -Q -o notice.$i --wrap 'echo up; exec sleep 300'; eventually "test -s notice.$i"
  >   scontrol suspend $i; scancel $i; wait_state $i CANCELLED
  > done; cat notice.? | grep -c 'CANCELLED AT'
  3
