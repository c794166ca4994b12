Each index of an array appears exactly once in squeue and sacct, however its records are split.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ sbatch -Q -a 1-9 -b now+1day --wrap true; scontrol hold 1_3,1_7; scancel 1_5
  $ squeue -h -S i -o '%i %r'
  1_[1-2,4,6,8-9] BeginTime
  1_[3,7] JobHeldAdmin
  $ squeue -h -r -t all -S i -o %K | xargs; squeue -h -r -t all -S -i -o %K | xargs; squeue -h -r -S r,-K -o %K | xargs
  1 2 3 4 5 6 7 8 9
  9 8 7 6 5 4 3 2 1
  9 8 6 4 2 1 7 3
  $ sacct -nXP -j 1 --array -o JobID | xargs
  1_1 1_2 1_3 1_4 1_5 1_6 1_7 1_8 1_9

Tasks that are alike again share a line again.

  $ scontrol release 1_3,1_7; squeue -h -o %i; sacct -nXP -j 1 -o JobID,State
  1_[1-4,6-9]
  1_[1-4,6-9]|PENDING
  1_5|CANCELLED by 0
  $ squeue -h --array-unique | wc -l
  3

A long list is whole, unless SLURM_BITSTR_LEN limits it.

  $ id=$(sbatch --parsable -H -a "$(seq 1 40 | awk '{print $1 * $1}' | paste -sd,)" --wrap true)
  $ squeue -h -j $id -o %K | tr , '\n' | wc -l; SLURM_BITSTR_LEN=12 squeue -h -j $id -o %K
  40
  1,4,9,16,...

Ten million tasks stream out of one record, in little memory.

  $ id=$(sbatch --parsable -H -a 1-10000000 --wrap true)
  $ (ulimit -v 200000; squeue -h -r -j $id -S -i -o %K | head -n 2; sacct -nXP --array -j $id -o JobID | head -n 2 | cut -d_ -f2)
  10000000
  9999999
  1
  2
