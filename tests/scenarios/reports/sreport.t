sreport's layouts, on the history in slurm/ moved to 2020. The columns are Slurm 22.05's.

  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ export TZ=UTC; sed 's/|17990/|15990/g' $SCENARIO_DIR/slurm/jobs.txt >jobs.txt
  $ sluice import -q jobs.txt $SCENARIO_DIR/slurm/{site.cfg,qos.txt}
  $ report() { sreport -t Seconds "$@" Start=2020-09-02T18:00 End=2020-09-02T19:00 | sed 's/ *$//'; }
  $ report cluster AccountUtilizationByUser
  --------------------------------------------------------------------------------
  Cluster/Account/User Utilization 2020-09-02T18:00:00 - 2020-09-02T18:59:59 (3600 secs)
  Usage reported in CPU Seconds
  --------------------------------------------------------------------------------
    Cluster         Account     Login     Proper Name     Used   Energy
  --------- --------------- --------- --------------- -------- --------
       test            root                                 53        0
       test             bio                                 12        0
       test             bio     carol                       12        0
       test         science                                 41        0
       test            phys                                 41        0
       test            phys     alice                       26        0
       test            phys       bob                       15        0
  $ report -t SecPer -T cpu,mem cluster acc tree Accounts=science | tail -n +3 | head -9
  Usage reported in TRES Seconds/Percentage of Total
  --------------------------------------------------------------------------------
    Cluster Account                  Login     Proper Name      TRES Name              Used
  --------- -------------------- --------- --------------- -------------- -----------------
       test science                                                   cpu         41(0.05%)
       test science                                                   mem       4100(0.01%)
       test  phys                                                     cpu         41(0.05%)
       test  phys                                                     mem       4100(0.01%)
       test   phys                   alice                            cpu         26(0.03%)
  $ report cluster Utilization | tail -n +2
  Cluster Utilization 2020-09-02T18:00:00 - 2020-09-02T18:59:59
  Usage reported in CPU Seconds
  --------------------------------------------------------------------------------
    Cluster Allocate     Down PLND Dow     Idle  Planned Reported
  --------- -------- -------- -------- -------- -------- --------
       test       53        0        0    75038        5    75096
  $ report job SizesByAccount Grouping=2,4 Accounts=science,bio -t SecPer | tail -n +2
  Job Sizes 2020-09-02T18:00:00 - 2020-09-02T18:59:59 (3600 secs)
  Time reported in Seconds/Percentage of Total
  --------------------------------------------------------------------------------
    Cluster   Account             0-1 CPUs             2-3 CPUs            >= 4 CPUs % of cluster
  --------- --------- -------------------- -------------------- -------------------- ------------
       test       bio             0(0.00%)          12(100.00%)             0(0.00%)       22.64%
       test   science           17(41.46%)             0(0.00%)           24(58.54%)       77.36%

Every report, and its filters.

  $ rows() { report -nP "$@" | cut -d'|' -f2- | xargs; }
  $ rows cluster AccountUtilizationByQOS Accounts=phys; rows cluster AccountUtilizationByUser Users=alice
  phys|high|2|0 phys|normal|39|0
  phys|alice||26|0
  $ rows cluster UserUtilizationByAccount Accounts=science; rows user top TopCount=1 -T billing
  alice||phys|26|0 bob||phys|15|0
  alice||phys|billing|52
  $ rows cluster UserUtilizationByWCKey WCKeys=k1; rows cluster WCKeyUtilizationByUser
  alice||*k1|26 bob||*k1|15
  *k1|||41 *k1|alice||26 *k1|bob||15 *k2|||12 *k2|carol||12
  $ rows job sizes Grouping=2; rows job sizes Grouping=individual AcctAsParent; rows job SizesByWckey Grouping=2
  root|17|36|100.00%
  bio|0|12|0|22.64% science|17|0|24|77.36%
  *k1|17|24|77.36% *k2|0|12|22.64%
  $ rows job SizesByAccountAndWckey Grouping=2 FlatView
  bio:*k2|0|12|22.64% phys:*k1|17|24|77.36%
  $ for filter in Jobs=4 Nodes=n3 Users=bob GID=1002 Partitions=other Clusters=other; do rows job sizes Grouping=9 PrintJobCount $filter; done
  root|3|0|100.00%
  root|1|0|100.00%
  root|3|0|100.00%
  root|3|0|100.00%
  
  

Without a report it reads commands. What is wrong is named, and prints no report.

  $ printf 'parsable2\ntime hours\ncluster ut start=2020-09-03 end=2020-09-04 format=Reported\n!!\nquit\nnonsense\n' | sreport -n
  576
  576
  $ for words in nonsense cluster 'user foo' 'cluster ut foo=1' 'cluster ut format=foo' 'user top start=foo' '-t foo user top' \
  >   '-T gres/gpu user top' '-T cpu,mem job sizes'; do sreport $words 2>&1 | head -1; ((PIPESTATUS == 1)); done
  invalid keyword: nonsense
  too few arguments for keyword:cluster
  Not valid report foo
   Unknown condition: foo=1
   Unknown field 'foo'
  Invalid time specification: foo
  sreport: error: unknown time format foo
  sreport: error: this cluster does not track gres/gpu
   Job report only supports a single --tres type.
