Other users see a job, but not its script or variables, not even by way of its submit line.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ as alice sbatch -Q -H -J mine --export=TOKEN=hunter2 --wrap 'echo hunter2'
  $ seen() { { as $1 scontrol -d show job 1; as $1 sacct -j 1 -P -o SubmitLine; as $1 scontrol write batch_script 1 -; } 2>&1 | grep -c hunter2; }
  $ seen bob
  0
  [1]
  $ (($(seen alice) > 1 && $(seen root) > 1))
  $ as bob sbatch --uid=alice --wrap true 2>/dev/null || squeue -h | wc -l
  1
