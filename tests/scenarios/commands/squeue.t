squeue's other options.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=side Nodes=n2
  > PartitionName=secret Nodes=n2 Hidden=YES
  > DefMemPerCPU=100
  > EOF
  $ q() { squeue -h -o %i "$@" | xargs; }
  $ as alice sbatch -Q -J runs -w n1 -A lab --mem=2G -t 10-0 -o 'out-%j' --wrap 'srun -J first sleep 300'; eventually 'squeue -s | grep -F 1.0'
  $ as bob sbatch -Q -J either -p main,side -b 2037-01-02 -q high -c2 --wrap true; as bob sbatch -Q -J unseen -p secret -H --wrap true

Filters.

  $ as alice squeue -h -S i -o %i | xargs; as alice squeue -h -a -S i -o %i | xargs; SQUEUE_ALL=1 as alice squeue -h --hide -S i -o %i | xargs
  1 2
  1 2 3
  1 2
  $ as alice squeue -h --notme -o %i; q -A LAB; q -q high; q -R none; q -L none
  2
  1
  2
  
  
  $ q --running-under 10; q --running-over 10; q -t CF; q -t CF,R; q -j 1 -j 2
  1
  
  
  1
  2
  $ squeue -h -P -j 2 -o '%i %P'; squeue -h -P -p side -o '%i %P'; squeue -h -j 2 -o %P
  2 main
  2 side
  2 side
  main,side
  $ q -s -n first; q -s -n runs; q -s 1.batch; q -s -w n2; q -s -j 9
  1.0
  1.0 1.batch
  1.batch
  
  

Layouts.

  $ squeue --only-job-state -j 1
               JOBID ST
                   1  R
  $ squeue -h --start -S i -o '%i %S'
  2 2037-01-02T00:00:00
  3 N/A
  $ squeue -h -j 1 -o '%m %.5l %% 5%'; squeue -h -j 1 --noconvert -O MinMemory:/,tres-alloc:
  2G 10-00:00:00 % 5%
  2048M/cpu=1,mem=2048M,node=1,billing=1
  $ squeue -h -j 1 -O StdOut: | mask; squeue -h -j 1 --expand-patterns -O StdOut: | mask
  DIR/area/out-%j
  DIR/area/out-1
  $ squeue -h -j 2 -O Cluster:/,tres-per-task:/,exit_code:/,CronJob:/,HetJobID:
  test/cpu=2/0:0/No/N/A
  $ squeue -j 1 -o %all | awk -F'|' '{print NF, $1}'
  52 ACCOUNT
  52 lab
  $ q -S -Name; q -S UserName,-i
  3 1 2
  1 3 2

Every field that the help names can be shown and sorted by.

  $ fields() { squeue --help | sed -n "/^Fields of $1/,/^\$/p" | tail -n +2 | sed 's/%. //g' | xargs | tr ' ' ,; }
  $ squeue -h -O "$(fields jobs)" -S "$(fields jobs)" | wc -l; squeue -h -s -O "$(fields steps)" -S "$(fields steps)" | wc -l
  3
  2

This cluster may be named.

  $ squeue -j 1 -o %i -M test; q -j 1 --clusters=all; SLURM_CLUSTERS=other squeue
  CLUSTER: test
  JOBID
  1
  1
  squeue: error: No cluster 'other' known by database.
  [1]

--iterate repeats the listing until its reader goes.

  $ squeue -h -i 1 -j 1 -o %i | head -n 3
  1
  
  1

Mistakes.

  $ squeue -j abc; squeue 12; squeue -w n9; squeue -i 0; squeue --running-over soon; squeue -o %i -O JobID; squeue --bogus
  squeue: error: Invalid job id: abc
  squeue: error: Unrecognized option: 12
  squeue: error: Invalid node name n9
  squeue: error: --iterate=0 is not a number of seconds
  squeue: error: Invalid time for --running-over: soon
  squeue: error: -O (--Format) is incompatible with -o (--format)
  squeue: unrecognized option '--bogus'
  Try "squeue --help" for more information
  [1]

As in Slurm, these are reported and the listing goes on.

  $ squeue -h -j 1 -O Colour,JobID: -S zz; squeue -h -u nobody-at-all
  squeue: error: Invalid job format specification: Colour
  squeue: error: Invalid sort specification: zz
  1
  squeue: error: Invalid user: nobody-at-all
