Backfill keeps to an array's throttle, and to a constraint beside a preference.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=100 Features=x86
  > NodeName=n2 CPUs=4 RealMemory=100 Features=arm,fast
  > NodeName=n3 CPUs=4 RealMemory=100 Features=x86
  > NodeName=n4 CPUs=4 RealMemory=100 Features=x86,fast
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ job() { sbatch --parsable -o /dev/null "$@" --wrap 'sleep 600'; }
  $ wait_state $(job -w n1 -c4 -t 60) RUNNING; wide=$(job -N4 -c4 -t 60); wait_reason $wide Resources
  $ running() { squeue -h -r -t R -j $array -o %K | xargs; }
  $ array=$(job -a 1-20%3 -t 5); eventually '[[ $(running) == "1 2 3" ]]'
  $ scancel ${array}_1; eventually '[[ $(running) == "2 3 4" ]]'
  $ scontrol update JobId=$array ArrayTaskThrottle=5; eventually '[[ $(running) == "2 3 4 5 6" ]]'
  $ scancel $array; eventually '[[ -z $(squeue -h -j $array) ]]'
  $ for try in 1 2 3; do job -J choosy -c4 -t 5 --prefer=fast -C x86 >/dev/null; done
  $ squeue -h -n choosy -S i -o '%T %N' | mask
  RUNNING n4
  RUNNING n3
  PENDING
