sacct's layouts, periods and filters.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000 Features=ib,ssd
  > PartitionName=main Nodes=n1 Default=YES
  > PartitionName=side Nodes=n2
  > DefMemPerCPU=100
  > EOF
  $ as alice sbatch -Q -W -J a-rather-long-name -A lab -n2 -t 90 -C 'ib&ssd' -o 'out-%j' --wrap 'srun -n1 -J sum sh -c "head -c 20M /dev/zero | md5sum"'
  $ as bob sbatch -Q -W -J broken -p side -n3 --mem=1G --wckey=key --wrap 'exit 2'
  [2]
  $ as carol sbatch -Q -J running -p side -n4 -t 30 --wrap 'sleep 300'; wait_state 3 RUNNING
  $ as alice sbatch -Q -J waiting -p side --wrap true; as alice sbatch -Q -J held -H --wrap true; wait_reason 4 Resources

Layouts.

  $ sacct -j 1 | sed 's/$/|/'
  JobID           JobName  Partition    Account  AllocCPUS      State ExitCode |
  ------------ ---------- ---------- ---------- ---------- ---------- -------- |
  1            a-rather-+       main        lab          2  COMPLETED      0:0 |
  1.batch           batch                   lab          2  COMPLETED      0:0 |
  1.0                 sum                   lab          2  COMPLETED      0:0 |
  $ sacct -j1 -X -o jobid%5,user%-8 -o state%6 | sed 's/$/|/'
  JobID User      State |
  ----- -------- ------ |
      1 alice    COMPL+ |
  $ sacct -j2 -X -p -o user -b; sacct --jobs 2 --alloc --parsable2 --nohead --delim=';' --form=part,exit,timelimitr,clus,reqt
  User|JobID|State|ExitCode|
  bob|2|FAILED|2:0|
  side;2:0;UNLIMITED;test;billing=3,cpu=3,mem=1G,node=1
  $ SACCT_FORMAT=ReqMem; export SACCT_FORMAT; for units in '' --noconvert --units=K --units=T; do sacct -j2 -nXP $units; done | xargs; unset SACCT_FORMAT
  1G 1024M 1048576K 0.00T
  $ sacct -j1 -nXP -o StdOut | mask; sacct -j1 -nXP --expand-patterns -o StdOut | mask
  DIR/area/out-%j
  DIR/area/out-1
  $ sacct -j 3,4 -nXP -o Start,End,NodeList,AllocCPUS,ReqCPUS,NNodes | mask
  TIME|Unknown|n2|4|4|1
  Unknown|Unknown|None assigned|0|1|1
  $ sacct -j1 -nP -o "$(sacct -e | xargs | tr ' ' ,)" >listed; sacct -j1 -nP -o ALL | cmp - listed; sacct -j1 -lP | awk -F'|' '{print NF}' | uniq
  54

A step has its own usage, and a job the sum of its steps' CPU time.

  $ sacct -j 1.0 -nP -o JobID,TotalCPU,MaxRSS,MaxRSSNode,MaxRSSTask
  1\.0\|00:0\d\.\d{3}\|\d+[KM]\|n1\|0 (re)
  $ sacct -j 1 -nP -o TotalCPU | cut -d: -f2 | xargs | awk '{d = $1 - $2 - $3; print ($1 > 0 && d > -0.003 && d < 0.003)}'
  1

Filters. A job that may not start yet is shown only if its id is given.

  $ names() { sacct -nXP -o JobName%3 "$@" | cut -c1-4 | xargs; }
  $ names; as bob sacct -nXP -o JobName; as bob sacct -anXP -o JobName | wc -l; names --name held,BROKEN; names -j 5
  a-ra brok runn wait
  broken
  4
  brok
  held
  $ names -u bob -u carol; names -g biology; names -A lab; names -r main; names -W key; names -N n2; names -C ssd,ib
  brok runn
  runn
  a-ra
  a-ra
  brok
  brok runn
  a-ra
  $ names -I 3-4; names -i 1 -I 2; names -k 30; names -k 20 -K 120; names -j 4,5 -R JobHeldUser
  brok runn
  a-ra
  runn
  a-ra runn
  held

A state means now, unless there is a period or a list of jobs.

  $ names -s R; names -s PD; names -s F; names -s F -j 1,2; names -s CD,F -S now-1hour -E now; names -s R -S now-1hour -E now
  runn
  wait
  
  brok
  a-ra brok
  a-ra brok runn
  $ names -S now-3days -E now-2days; names -S now+1hour -E now+2hours
  
  runn wait
  $ SLURM_TIME_FORMAT=%s sacct -j 3 -nXP -T -S 2037-01-01 -E 2037-01-02 -o Start | { read start; date -d @$start +%F; }
  2037-01-01

Scripts are for their owners.

  $ sacct -j 5 -B | grep -v '^#\|^$'
  Batch Script for 5
  --------------------------------------------------------------------------------
  true
  $ as alice env COLOUR=green sbatch -Q -H --wrap true; as alice sacct -j 6 --env-vars | grep ^COLOUR; as bob sacct -j 6 --env-vars
  COLOUR=green
  sacct: error: Access/permission denied
  [1]

The components of a heterogeneous job.

  $ sbatch -Q -H -n1 : -n2 --wrap true; ids() { sacct -nXP -o JobID "$@" | xargs; }
  $ ids -j 7; ids -j 8; ids -j 8 --whole-hetjob; ids -j 7 --whole-hetjob=no
  7+0 7+1
  7+1
  7+0 7+1
  7+0

Mistakes.

  $ sacct -o Colour; sacct -o JobID%x; sacct -j x; sacct -s asleep; sacct -S whenever; sacct -I 4-2; sacct --units=X; sacct -u nobody-at-all; sacct -B; sacct 1; sacct -f x
  sacct: error: Invalid field requested: "Colour"
  sacct: error: Invalid field requested: "JobID%x"
  sacct: error: Bad job/step specified: x
  sacct: error: unrecognized job state value 'asleep'
  sacct: error: Invalid time specification: whenever
  sacct: error: Invalid --ncpus specification: 4-2
  sacct: error: Invalid unit type 'X'. Possible options are 'KMGTP'
  sacct: error: Invalid user id: nobody-at-all
  sacct: error: --batch-script and --env-vars need the jobs, with -j
  sacct: error: Unknown arguments: 1
  sacct: error: --file is not supported
  [1]
  $ sacct -S now -E now-1hour 2>&1 | mask
  sacct: error: Start time (TIME) requested is after end time (TIME).
