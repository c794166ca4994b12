On a node whose definition has the hardware's count of CPUs, tasks run on the CPUs that their step was given.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=$(nproc) Sockets=1 CoresPerSocket=$(nproc) RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > TaskPlugin=task/affinity
  > TaskPluginParam=Cores
  > EOF
  $ all=$(nproc); job() { sbatch -Q -W -o out "${@:1:$#-1}" --wrap "${!#}"; cat out; }

A step that inherits -c is bound to that many.

  $ job -c$all 'srun nproc; SRUN_CPUS_PER_TASK=1 srun -n1 nproc' | sed "1s/^$all\$/all/"
  all
  1

verbose only adds a report to the site's default, and none lifts that.

  $ job -n$all 'srun -n1 --cpu-bind=verbose nproc' | sed 's/0x[0-9a-f]*/MASK/' | sort -r
  cpu-bind=MASK - n1, task  0  0: mask MASK set
  1
  $ job -n$all 'srun -n1 --cpu-bind=none nproc' | sed "s/^$all\$/all/"
  all

No two tasks share a CPU, and a step inside a bound task makes its own binding.

  $ srun -Q -n$all grep Cpus_allowed_list /proc/self/status | sort -u | wc -l | sed "s/^$all\$/all/"
  all
  $ job -n$all "srun -n1 srun --overlap -n1 -c$all nproc" | sed "s/^$all\$/all/"
  all

A map outside the step's CPUs fails it.

  $ srun -n1 --cpu-bind=map_cpu:60000 touch ran 2>&1 | grep -o 'CPU binding outside of job step allocation'; test -e ran
  CPU binding outside of job step allocation
  [1]
