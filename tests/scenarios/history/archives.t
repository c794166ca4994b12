Old records are archived and purged as slurmdbd.conf says, and load again.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ old() { for id in $(seq $1 $2); do for step in "" .0; do echo "$id$step|alice|COMPLETED|$3T10:00:00|$3T10:00:00|$3T11:00:00|cpu=1,node=1"; done; done; }
  $ { echo 'JobIDRaw|User|State|Submit|Start|End|AllocTRES'; old 1001 1300 2020-03-01; old 1301 1302 $(date -d '20 days ago' +%F); } >past
  $ sluice import -q --dir $CLUSTER_DIR/run past >/dev/null; sbatch -Q -W --wrap 'srun true'
  $ all() { sacct -anP -S 1970-01-01 -o JobID,User,State,End; }; all >before; wc -l <before
  607
  $ used() { sreport -nP -t hours cluster UserUtilizationByAccount Start=2020-03-01 End=2020-04-01 format=Login,Used; }; used
  alice|300

Nothing goes while its archive cannot be written.

  $ sacctmgr -i archive dump Jobs Steps PurgeJobAfter=12 Directory=$PWD/past/in 2>&1 | mask; all | diff before -
   Problem dumping archive: DIR/area/past/in: Not a directory

The controller purges when it starts.

  $ (umask 077; printf '%s\n' StorageHost=db PurgeJobAfter=12 ArchiveJobs=yes ArchiveSteps=yes ArchiveDir=$PWD/kept >$CLUSTER_DIR/slurmdbd.conf)
  $ sluice check $SLURM_CONF | grep slurmdbd | mask
  DIR/slurmdbd.conf:1: note: StorageHost is not needed: the controller keeps the records itself
  $ cluster kill controller; cluster start controller; eventually '[[ $(sacct -anX -S 1970-01-01 | wc -l) == 3 ]]'; ls kept
  test_job_table_archive_2020-03-01T10:00:00_2020-03-01T11:00:00
  test_step_table_archive_2020-03-01T10:00:00_2020-03-01T11:00:00
  $ used
  alice|300

Loading twice adds nothing twice, and counts no usage again.

  $ for file in kept/* kept/*job*; do sacctmgr -i archive load File=$file; done; all | diff before -; used
   Loaded 300 records; 0 were there already
   Loaded 300 records; 0 were there already
   Loaded 0 records; 300 were there already
  alice|300

A dump goes beyond the file, and takes the other tables too.

  $ sacctmgr -i archive dump PurgeJobAfter=10days Usage PurgeUsageAfter=10days | mask; sacct -anX -S 1970-01-01 | wc -l; used
   Wrote DIR/area/kept/test_step_table_archive_TIME_TIME
   Wrote DIR/area/kept/test_job_table_archive_TIME_TIME
   Wrote DIR/area/kept/test_usage_table_archive_TIME_TIME
   Purged 60\d records (re)
  1
  $ sacctmgr -i archive load kept/*usage* >/dev/null; sacctmgr -i archive load kept/*usage* | cut -d\; -f1; used
   Loaded 0 records
  alice|300

Refusals.

  $ as alice sacctmgr -i archive dump; as alice sacctmgr -i archive load File=past
   Problem dumping archive: Access/permission denied
   Problem loading archive file: Access/permission denied
  [1]
  $ for words in 'load File=past' 'load' 'load Insert=x' 'dump Script=x' 'dump PurgeJobAfter=soon' 'dump Colour' tidy; do sacctmgr -i archive $words; done 2>&1 | mask
   Problem loading archive file: DIR/area/past is not an archive of Sluice's
   No archive file given to recover.
   Insert is not supported: SQL is never taken from users
   Script is not supported: archives are always files
   Invalid age soon: expected a number of months, or one such as 30days or 12hours
   Unknown condition: Colour
   No valid entity in archive command
   Input line must include one of dump, load
