Scripts with relative paths travel with a version, to a host that has none of the site's files.

  $ . "$SCENARIO_DIR/site.sh"; site_up; . "$SCENARIO_DIR/../hosts/loopback.sh"
  $ join far $(token) --define CPUs=1; wait_node far idle
  $ script() { printf '#!/bin/sh\n%s\n' "$2" >site/$1; chmod 755 site/$1; }; mkdir site/prolog.d site/task
  $ script prolog.d/10-a "echo prolog one >>$PWD/ran"; script ctld.sh "echo controller >>$PWD/ran"
  $ script task/start '. $(dirname $0)/words; echo export WORD=$word'; add task/words word=one
  $ add slurm.conf 'Prolog=prolog.d/*' PrologSlurmctld=ctld.sh TaskProlog=task/start
  $ sluice apply site; mv site away
  ~ setting Prolog[0]: (unset) -> prolog.d/* (for new jobs)
  ~ setting PrologSlurmctld[0]: (unset) -> ctld.sh (for new jobs)
  ~ setting TaskProlog: (unset) -> task/start (for new jobs)
  + script ctld.sh
  + script prolog.d/10-a
  + script task/start
  + script task/words
  ~ source of the configuration: the controller's own files -> versions
  Version 1 is in force.
  Confirmed by 3 nodes.
  $ run() { rm -f ran; as alice srun -Q -w far printenv WORD; cat ran; }; run
  one
  controller
  prolog one
  $ (cd $CLUSTER_DIR/hosts/far/spool/far/site-scripts/*; find . -type f | sort)
  ./prolog.d/10-a
  ./task/start
  ./task/words

A changed script is a change. A node that was away gets it as it returns, and a rollback has the old one.

  $ mv away site; daemon down far; eventually 'sluice drift | grep far'
  $ edit task/words s/one/two/; edit prolog.d/10-a s/one/two/; sluice apply site
  ~ script prolog.d/10-a
  ~ script task/words
  Version 2 is in force.
  Confirmed by 2 nodes.
  Not connected, and will get it before any job (1): far
  $ daemon up far; run
  two
  controller
  prolog two
  $ sluice rollback >/dev/null; restart; run
  one
  controller
  prolog one

A script that could not run is refused.

  $ chmod -x site/ctld.sh; add slurm.conf Epilog=lost.sh TaskEpilog=../up.sh; sluice apply site 2>&1 | grep error | mask
  DIR/area/site/slurm.conf: error: Epilog=lost.sh: the folder of slurm.conf has no such file
  DIR/area/site/slurm.conf: error: PrologSlurmctld=ctld.sh: it is not executable
  DIR/area/site/slurm.conf: error: TaskEpilog=../up.sh: it lies outside the folder of slurm.conf, so it needs an absolute path
  sluice: error: the files are refused, and nothing has changed
  $ chmod +x site/ctld.sh; edit slurm.conf /Epilog/d

A node that cannot keep the scripts says so, and the status is 3.

  $ spool=$CLUSTER_DIR/hosts/far/spool/far; rm -r $spool/site-scripts; touch $spool/site-scripts
  $ sluice apply site >said; echo $?; grep -B1 Could said
  3
  Confirmed by 2 nodes.
  Could not take it (1): far

A compute host's root may not see or change the configuration.

  $ on far sluice plan site
  sluice: error: Access/permission denied: host far is not trusted with the configuration
  [1]

Siblings are compared by their lines, and no secret is shown, not even in an error.

  $ rm $spool/site-scripts; add slurmdbd.conf StoragePass=hunter1 PurgeJobAfter=12months; chmod 600 site/slurmdbd.conf
  $ add slurm.conf AccountingStoragePass=hunter2; add acct_gather.conf ProfileInfluxDBPass=hunter3 ProfileInfluxDBHost=http://me:hunter4@127.0.0.1:1
  $ sluice plan site
  ~ file acct_gather.conf
      + ProfileInfluxDBPass=(secret)
      + ProfileInfluxDBHost=http://me:(secret)@127.0.0.1:1
  ~ file slurm.conf
      + AccountingStoragePass=(secret)
  ~ file slurmdbd.conf
      + StoragePass=(secret)
      + PurgeJobAfter=12months
  3 changes.
  [2]
  $ quietly; edit slurmdbd.conf s/hunter1/hunter5/; sluice plan --json site | tee -a said | jq -c '.changes[].alterations'
  [{"key":"","before":"StoragePass=(secret)","after":""},{"key":"","before":"","after":"StoragePass=(secret)"}]
  $ add slurmdbd.conf 'StoragePass=my hunter6'; sluice apply site 2>&1 | tee -a said | mask
  DIR/area/site/slurmdbd.conf:3: error: expected Key=value at '(secret)'; a value with spaces needs double quotes
  sluice: error: the files are refused, and nothing has changed
  $ { sluice drift; sluice versions --json; scontrol show config; } | cat - said $CLUSTER_DIR/run/log/* | grep -c hunter
  0
  [1]
