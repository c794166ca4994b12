One command moves a cluster from SQLite to PostgreSQL while its jobs run.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ server() { "$SCENARIO_DIR/../../../tools/test-postgres" $1 $CLUSTER_DIR/postgres-new "${@:2}"; }
  $ name_store() { sed -i /^StoreUrl/d $SLURM_CONF; echo "StoreUrl=$1" >>$SLURM_CONF; }
  $ sacctmgr -iQ add account physics >/dev/null; sacctmgr -iQ add user alice Account=physics >/dev/null
  $ as alice sbatch -QW -o /dev/null -J $'caf\xe9' --wrap 'srun true'
  $ sbatch -Q -o /dev/null --wrap 'echo ran >>runs; until [ -e stop ]; do sleep 0.1; done'; wait_state 2 RUNNING
  $ sbatch -QH --wrap 'echo held'
  $ records() { sacct -aP -o JobID,JobName,Account,State,Start; sacctmgr -P show assoc; sacctmgr -P show transactions; }
  $ records >before; sluice move-store 2>&1 | mask
  sluice: error: first name the database with StoreUrl in DIR/slurm.conf

A password is refused wherever it stands, and never shown.

  $ for url in postgresql://me:secret@db/x 'postgres://me:se/c?ret@db' 'postgresql://db/x?password=secret' mysql://me:secret@db; do
  >   name_store "$url"; sluice check; scontrol reconfigure; sluice move-store; scontrol show config
  > done >said 2>&1; cat said $CLUSTER_DIR/run/log/* | grep -c 'se.\?c.\?ret'; grep -o 'StoreUrl m[^,]*' said | uniq
  0
  StoreUrl may hold no password
  StoreUrl must have the form postgresql://USER@HOST/DATABASE

If the database cannot be reached or would lose jobs, the cluster goes on as it was.

  $ name_store "postgresql:///sluice?host=$CLUSTER_DIR"; sluice move-store 2>&1 | grep -o -e 'No such file' -e ^Nothing.*
  No such file
  Nothing is moved.
  $ name_store $(server start fsync=off); sluice move-store
  sluice: error: postgresql://sluice@/sluice has fsync off, so a power cut would lose jobs; turn it on
  Nothing is moved.
  [1]
  $ server stop fast; server start >/dev/null; scontrol reconfigure
  slurm_reconfigure error: StoreUrl has changed, which takes 'sluice move-store', or 'sluice down' and 'sluice up'
  [1]
  $ sluice move-store | mask; records | diff before -; server sql 'SELECT count(*) FROM jobs'
  The store is now in PostgreSQL, and every row has been compared. The old one is kept as DIR/run/state/sluice.db.moved.
  3

Row A4: the controller survives connections that close, and a restart of the server. Once one has closed, it may close the
others itself.

  $ server sql "SELECT count(pg_terminate_backend(pid, 10000)) > 0 FROM pg_stat_activity WHERE usename = 'sluice'" 2>&1 | grep -v 'not a PostgreSQL backend'
  t
  $ scontrol release 3; wait_state 3 COMPLETED; cat slurm-3.out
  held
  $ server stop; touch stop; scontrol ping >/dev/null; sbatch --parsable -o /dev/null --wrap true & server start >/dev/null; wait
  4
  $ wait_empty; sacct -anXP -o State | uniq; cat runs
  COMPLETED
  ran

No controller starts on an empty store by mistake. A backup takes the cluster back to SQLite.

  $ sluice backup -q back.db; sluice down -q; sed -i /^StoreUrl/d $SLURM_CONF; sluice up --local-nodes 2>&1 | mask
  sluice: error: this cluster's store has moved to PostgreSQL, but StoreUrl is not set. To start anew, delete DIR/run/state/sluice.db.moved
  $ cp back.db $CLUSTER_DIR/run/state/sluice.db; sluice up -q --local-nodes; sbatch --parsable -W -o /dev/null --wrap true
  5
  $ grep -c libpq /proc/$(sluiced pids controller)/maps
  0
  [1]
