A backup is made while jobs run, and only its owner reads it.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ job() { sbatch -Q -o /dev/null -J $1 --wrap "echo ran >>$1.runs; until [ -e $1.stop ]; do sleep 0.1; done"; }
  $ job long; job short; job waiting; wait_state 1,2 RUNNING
  $ sluice backup first.db | mask; stat -c %a first.db; ls first.db*
  The backup DIR/area/first.db is written and verified.
  600
  first.db
  $ sluice backup first.db 2>&1 | mask; sluice backup --force -q first.db
  sluice: error: DIR/area/first.db exists already; --force replaces it
  $ store=$(sed -n 's/^store=//p' $CLUSTER_DIR/run/run/setup); sluice backup --force $store 2>&1 | grep -o 'belongs.*'
  belongs to the store itself
  $ as alice sluice backup stolen.db 2>&1 | grep -o 'belongs.*'
  belongs to another user

The cluster goes on: two jobs end, and a new one starts.

  $ touch short.stop waiting.stop; wait_state 2,3 COMPLETED; job later; wait_state 4 RUNNING
  $ sluice restore first.db
  sluice: error: the controller runs; 'sluice down' stops it
  [1]

What is no sound backup is refused, and the store stays.

  $ cluster kill controller; before=$(cat $store $store-wal | md5sum)
  $ echo hello >text.db; : >empty.db; head -c 20000 first.db >cut.db
  $ cp first.db newer.db; printf '\0\0\0\143' | dd of=newer.db bs=1 seek=60 conv=notrunc status=none
  $ for file in text empty cut newer missing; do sluice restore $file.db; done 2>&1 | mask | sed 's/, and this.*//'
  sluice: error: DIR/area/text.db: file is not a database
  sluice: error: DIR/area/empty.db is not a Sluice store
  sluice: error: DIR/area/cut.db: database disk image is malformed
  sluice: error: DIR/area/newer.db is from a later release: its schema has version 99
  sluice: error: DIR/area/missing.db: No such file or directory
  $ [[ $(cat $store $store-wal | md5sum) == $before ]]

After a restore nothing runs twice. The job that still runs goes on, and the one that the backup does not know is ended.

  $ sluice restore first.db | sed "s#$store#STORE#"
  The backup is restored. Job ids go on from 1000004.
  The store that it replaces is kept as STORE.replaced-1.
  Its pending jobs (1) may have run since, so they are held until 'scontrol release'.
  'sluice up' starts the cluster.
  $ cluster start controller; wait_state 2 NODE_FAIL; squeue -h -t all -S i -o '%j %T %r'
  long RUNNING None
  short NODE_FAIL None
  waiting PENDING JobHeldUser
  $ sacct -nXP -j 2 -o ElapsedRaw
  0
  $ sbatch --parsable --wait -o /dev/null --wrap true
  1000004
  $ touch long.stop; wait_state 1 COMPLETED; wc -l *.runs | xargs
  1 later.runs 1 long.runs 1 short.runs 1 waiting.runs 4 total

The store that was replaced can be restored in its turn.

  $ cluster kill controller; sluice restore -q --run-pending $store.replaced-1; cluster start controller
  $ sacct -nXP -j 2,3 -o JobName,State; stat -c %a $store $store.replaced-2
  short|COMPLETED
  waiting|COMPLETED
  600
  600
