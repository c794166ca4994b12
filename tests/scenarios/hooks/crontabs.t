scrontab's tables, without waiting for a minute to come.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > ScronParameters=enable
  > EOF

K1: a quoted variable keeps its whole value. The table is as an editor on Windows saves it.

  $ printf '\xef\xbb\xbfA="it ends"\r\nB = '"'x'"'\r\n\r\n#SCRON -J new -D %s\r\n0 0 1 JAN * echo $A$B $AB $HOME >>ran' $PWD | as alice scrontab -
  $ scontrol write batch_script 1 -
  #!/bin/sh
  echo it endsx $AB $HOME >>ran

A run is followed by the next, and all outlasts a restart.

  $ cluster kill controller; cluster start controller; year=$(date +%Y)
  $ scontrol update JobId=1 StartTime=now; eventually 'scontrol show job 1 | grep Restarts=1'; cat ran
  it endsx /home/alice
  $ squeue -h -o '%T %r %S' | sed "s/$((year + 1))/NEXT/"; sacct -nPXD -j 1 -o state
  PENDING BeginTime NEXT-01-01T00:00:00
  COMPLETED
  PENDING
  $ as alice scontrol requeue 1; squeue -h -o %S | sed "s/$((year + 2))/SKIPPED/"
  SKIPPED-01-01T00:00:00

A table with any wrong entry changes nothing.

  $ bad() { printf "@daily true\n$1\n" | as alice scrontab -; }
  $ bad '0 24 * * * true'; bad '0 0 30 feb * true'; bad '@daily'; bad 'A="open'; bad '#SCRON -p none\n@daily true'; bad '#SCRON -a 1-2\n@daily true'
  scrontab: error: line 2: invalid hour '24': it goes from 0 to 23
  scrontab: error: line 2: that date never comes
  scrontab: error: line 2: an entry has five time fields or a word such as @daily, and then a command
  scrontab: error: line 2: the value's quotes do not match
  scrontab: error: line 3: Invalid partition name specified: invalid partition specified: none
  scrontab: error: line 3: a job of scrontab can have no --array, --begin, --deadline or --dependency
  [1]
  $ squeue -h -t all -o %i
  1

An edit replaces the jobs. One that is running goes on, but does not recur.

  $ VISUAL= EDITOR="sed -i '\$c @yearly until [ -e go ]; do sleep 0.1; done'" scrontab -u alice -e; squeue -h -o '%i %u %g'
  2 alice physics
  $ scontrol update JobId=2 StartTime=now; wait_state 2 RUNNING; as alice scrontab -r; touch go; wait_state 2 COMPLETED
  $ echo '@daily true' | as bob scrontab -u alice -
  scrontab: error: Access/permission denied
  [1]
