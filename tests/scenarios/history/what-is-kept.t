Which records are made, and how those that are not jobs are purged.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > MinJobAge=1
  > EOF
  $ ids() { sacct -anP -S 1970-01-01 -o JobID | xargs; }
  $ forgotten() { eventually '[[ -z $(squeue -h -t all) ]]'; }
  $ sbatch -QW --wrap 'srun true'; sacctmgr -iQ add account lab
  $ scontrol update NodeName=n1 State=DRAIN Reason=fan; scontrol update NodeName=n1 State=RESUME
  $ scontrol create reservation ReservationName=past Users=root Nodes=n1 StartTime=now Duration=10 >/dev/null; scontrol delete ReservationName=past
  $ rows() { for what in 'events event=node start=1970-01-02 format=reason' 'reservations start=1970-01-02 format=name' 'transactions format=action'; do sacctmgr -nP show $what; done | xargs; }
  $ rows
  fan past Add Accounts Add Associations

Nothing that is young is purged.

  $ purge() { sacctmgr -i archive dump Events Resv TXN Directory=$PWD/kept PurgeEventAfter=1 PurgeResvAfter=1 PurgeTXNAfter=1 "$@" | mask; }
  $ forgotten; purge; rows
   Purged 0 records
  fan past Add Accounts Add Associations

Old records are, and their archives are named after the period that they cover (row A6). The test makes them old.

  $ store=$(find $CLUSTER_DIR -name '*.db'); old=$(date -d 2020-03-01T10:00:00 +%s); cluster kill controller
  $ sqlite3 $store "UPDATE transactions SET time = $old; UPDATE past_reservations SET start_time = $old, end_time = $old + 60;
  >   UPDATE events SET start_time = $old, end_time = $old + 60 WHERE end_time < 1 << 40"
  $ cluster start controller; purge >/dev/null; rows; ls kept
  
  test_event_table_archive_2020-03-01T10:01:00_2020-03-01T10:01:00
  test_resv_table_archive_2020-03-01T10:01:00_2020-03-01T10:01:00
  test_txn_table_archive_2020-03-01T10:00:00_2020-03-01T10:00:00
  $ for file in kept/*; do sacctmgr -iQ archive load File=$file; done; rows
  fan past Add Accounts Add Associations

With nosteps no step is recorded, and with nojobs no job. The batch step is part of its job's record.

  $ echo AccountingStorageEnforce=nosteps >>$SLURM_CONF; scontrol reconfigure; sbatch -QW --wrap 'srun true'; forgotten; ids
  1 2
  $ sed -i s/nosteps/nojobs/ $SLURM_CONF; scontrol reconfigure; sbatch -QW --wrap 'srun true'; forgotten; ids
  
  $ sed -i /nojobs/d $SLURM_CONF; scontrol reconfigure; ids
  1 1.batch 1.0 2 2.batch
