Ten million tasks are one record, and every answer has each index once while tasks start and end.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -H -J huge -a 0-9999999 --wrap true; scancel '1_[10-9999989]'; squeue -h -t all -o '%i %t' | sort
  Submitted batch job 1
  1_[0-9,9999990-9999999] PD
  1_[10-9999989] CA
  $ sbatch -a 0-10000001 --wrap true
  sbatch: error: Batch job submission failed: Invalid job array specification
  [1]
  $ scancel 1; a=$(sbatch --parsable -o /dev/null -a 1-1500 --wrap true)
  $ for round in {1..5}; do squeue -h -r -t all -n wrap -o %i | grep "^${a}_[0-9]*$" | sort | uniq -u | wc -l; sacct -j $a --array -nXP -o JobID | sort | uniq -u | wc -l; done 2>&1 | uniq
  1500
