The manual's page on several clusters.

  $ . "$SCENARIO_DIR/manual.sh"; . "$SCENARIO_DIR/../clusters/linked.sh"
  $ fresh_cluster ClusterName=a; another b; another c
  $ token=$(follow several-clusters.md 'clusters token' 2>said | grep -o 'sluice1-.*')
  $ MANUAL_WORDS="HOST:PORT=$(address) TOKEN=$token ctl-b=$(hostname -s)" at b follow several-clusters.md 'clusters join'
  $ link c >said; all_up
  $ follow several-clusters.md 'add federation' >said
  $ follow_as alice several-clusters.md 'sbatch'; eventually 'squeue -h -M b -t R | grep job.sh' 20
  Submitted batch job 67108865
