The manual's pages on accounts and history, each on a fresh cluster.

  $ . "$SCENARIO_DIR/manual.sh"

  $ fresh_cluster GresTypes=gpu
  $ follow accounting.md >said; sacctmgr -nP show assoc user=bob format=Account,QOS,MaxJobs; squeue -h -o %W
  physics|normal,short|10
  matlab@flex:2
  $ files_of accounting.md; sacctmgr -iQ load $CLUSTER_DIR/site.cfg; sacctmgr -nP show assoc user=alice format=Account,MaxJobs
  physics|8

  $ fresh_cluster GresTypes=gpu FirstJobId=1234 'NodeName=g[1-8] State=FUTURE' 'NodeName=n1 RealMemory=100'
  $ files_of limits-and-fair-share.md; physicists; as alice sbatch -Q -H job.sh
  $ follow limits-and-fair-share.md >said; grep -e '^Job 1234' said; sacctmgr -nP show assoc account=physics user= format=Share,GrpTRES
  Job 1234 waits: its owner has held it.
  60|gres/gpu=16

  $ fresh_cluster; follow priority-and-preemption.md >said; sacctmgr -nP show qos spot,urgent format=Name,Preempt,GraceTime
  spot||00:01:00
  urgent|spot|00:00:00

  $ fresh_cluster FirstJobId=12; physicists
  $ as alice sbatch -QW -c4 --mem=4G --wckey=old --wrap true
  $ follow job-history.md >said; sacct -nXj 12 -Po Comment,WCKey
  refunded|new

  $ fresh_cluster GresTypes=gpu AccountingStorageTRES=gres/gpu
  $ follow reports.md >said; grep -ho '^.* 2026-03-01T00:00:00 - 2026-03-31T23:59:59' said; test -s march.txt
  Cluster Utilization 2026-03-01T00:00:00 - 2026-03-31T23:59:59
  Cluster/Account/User Utilization 2026-03-01T00:00:00 - 2026-03-31T23:59:59
  Top 20 Users 2026-03-01T00:00:00 - 2026-03-31T23:59:59

What Sluice prints as Slurm would, it can import.

  $ fresh_cluster; physicists; as alice sbatch -QW -J old --wrap 'exit 3'
  [3]
  $ MANUAL_WORDS=CLUSTER=test follow importing.md 'sacctmgr dump' >said; mv site.cfg qos.txt jobs.txt ../lib
  $ fresh_cluster; mv ../lib/*.{cfg,txt} .; follow importing.md 'sluice import' >said; sacct -nXPj 1 -o JobName,Account,ExitCode
  old|physics|3:0

The archive has the name that the page shows, since its jobs ended at those times.

  $ fresh_cluster; mkdir -p $SITE/srv/old
  $ printf '%s\n' 'JobIDRaw|User|State|Submit|Start|End|AllocCPUS' >jobs.txt
  $ for job in 1,2026-03-01T10:00:00 2,2026-03-31T23:12:40; do at=${job#*,}; echo "${job%,*}|alice|COMPLETED|$at|$at|$at|1"; done >>jobs.txt
  $ sluice import -q jobs.txt; follow purging.md | mask; sacct -anXP -S 2026-03-01 -o JobID
   Wrote DIR/site/srv/old/test_job_table_archive_TIME_TIME
   Purged 2 records
   Loaded 2 records; 0 were there already
  1
  2
