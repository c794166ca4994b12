Small inputs that trip Slurm's clients.

  $ cluster_up <<EOF
  > NodeName=a-node-name-of-24-letters CPUs=4 RealMemory=4000 Features=a-feature-of-20-char
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF

One unknown job is an error; a list of them is an empty answer.

  $ squeue -h -j 9999
  slurm_load_jobs error: Invalid job id specified
  [1]
  $ squeue -h -j 9999,9998

Columns of default width never touch, and are never cut. A stated width is obeyed, and a suffix alone pads nothing.

  $ sinfo -hN -O NodeList,AllocMem,Memory | xargs
  a-node-name-of-24-letters 0 4000
  $ sinfo -hN -O Features,Memory | xargs
  a-feature-of-20-char 4000
  $ sinfo -hN -O 'NodeList:6,Memory:.6,CPUs:|,AllocMem:'
  a-node  40004|0
  $ sinfo -N | mask
  NODELIST                   NODES PARTITION STATE
  a-node-name-of-24-letters      1     main* idle
  $ sbatch -Q -H -J a-job-name-of-more-than-twenty --wrap true; squeue -h -O Name,State | xargs; scancel 1
  a-job-name-of-more-than-twenty PENDING

Whatever a user's text holds, a record stays on its lines.

  $ two=$'one\ntwo'; mkdir "$two"
  $ sbatch -Q -H --comment="$two" -J $'\xff' --wrap true; squeue -h -o '%i %j %k' | cat -v
  2 M-^? one\ntwo
  $ sbatch -Q -J "$two" -D "$two" -o "$two.out" -A "$two" --wckey="$two" --comment=$'\r\e[2J' --extra="$two" --wrap "srun -J '$two' sleep 300"
  $ eventually 'squeue -s | grep -F 3.0'
  $ squeue -h -j 3 -o %all | wc -l; squeue -h -j 3 -O WorkDir,StdOut,Name:5 | wc -l; squeue -h -s 3.0 -o %j; squeue -h -j 3 -o %k
  1
  1
  one\ntwo
  \r\x1b[2J
  $ scontrol -o show job 3 | wc -l; scontrol -o show step 3.0 | wc -l; scontrol show job 3 | grep -c ^two
  1
  1
  0
  [1]
  $ sacct -n -j 3 -o ALL | wc -l; sacct -nP -j 3 -o ALL | wc -l
  3
  3
  $ echo n | scancel -i 3; echo
  Cancel job_id=3 name=one\ntwo partition=main [y/n]? 
  $ scontrol update NodeName=ALL State=DRAIN Reason="$two" Comment="$two"; sinfo -hR -O Reason:/,Comment:; scontrol -o show node | wc -l
  one\ntwo/one\ntwo
  1

A column never ends in part of a character.

  $ squeue -h -o '%4j|%3j|' -j "$(sbatch -H --parsable -J 'aé€' --wrap true)" | iconv -f UTF-8 -t UTF-16 | iconv -f UTF-16 -t UTF-8 | cat -v
  aM-CM-) |aM-CM-)|

sacct knows a job as soon as sbatch has returned.

  $ for shell in {1..8}; do for i in {1..10}; do sacct -nXP -o State -j "$(sbatch --parsable -H --wrap true)"; done >states.$shell & done; wait; cat states.* | uniq -c | xargs
  80 PENDING
