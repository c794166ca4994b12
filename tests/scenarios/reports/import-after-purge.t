Usage counts once, also when purged jobs are imported again, and when purged usage is loaded again.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ export TZ=UTC
  $ cat >jobs.txt <<EOF
  > JobIDRaw|User|Account|State|Submit|Start|End|AllocCPUS
  > 7|alice|lab|COMPLETED|2020-03-01T10:00:00|2020-03-01T10:00:00|2020-03-01T11:00:00|2
  > EOF
  $ used() { sreport -nP -t minutes user TopUsage Start=2020-03-01 End=2020-03-02 Format=Login,Used; }
  $ sluice import -q jobs.txt; used
  alice|120
  $ sacctmgr -i archive dump Directory=$PWD/archives PurgeJobAfter=1days >/dev/null; sacct -nX -j 7
  $ sluice import jobs.txt | grep Passed; used
  Passed over, since they are here already: 1 jobs.
  alice|120
  $ sacctmgr -i archive dump Directory=$PWD/archives Usage PurgeUsageAfter=1days >/dev/null; used
  $ for time in 1 2; do sacctmgr -i archive load File=$(ls $PWD/archives/*usage*) >/dev/null; done; used
  alice|120
