After a restart every job is packed, and filters look at its bytes first. They find what they found before.

  $ cluster_up <<'EOF'
  > NodeName=n[1-2] CPUs=1 RealMemory=1000
  > NodeName=far[1-200] CPUs=1 RealMemory=1000 State=FUTURE
  > PartitionName=main Nodes=n1 Default=YES State=DOWN
  > PartitionName=mainly Nodes=n2
  > EOF
  $ sbatch -Q -J runs -A Physics -p mainly --wrap 'sleep 600'
  $ sbatch -Q -J both -A bio -p main,mainly --wrap true
  $ sbatch -Q -J bio -A biology --comment=mainly --wrap true
  $ sbatch -Q -J n2 --wrap true
  $ wait_state 1 RUNNING
  $ cluster kill controller; cluster start controller
  $ names() { squeue -h -o %j -S i "$@" | xargs; }
  $ names -A PHYSICS,bio
  runs both
  $ names -p main
  both bio n2
  $ names -p mainly
  runs both
  $ names -w n2
  runs
  $ sacct -nXP -A physics,BIO -o JobName | xargs
  runs both
  $ scancel -A bio; scancel -w n1; names
  runs bio n2

A listing of all steps passes over the jobs that wait.

  $ squeue -hs -o %i
  1.batch

A listing of nodes has all of its pages.

  $ scontrol -o -F show node | wc -l
  202
