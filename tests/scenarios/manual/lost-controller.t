The controller's host is lost, and another takes its place as docs/backups.md says. Both are folders of this host.

  $ . "$SCENARIO_DIR/manual.sh"; . "$SCENARIO_DIR/../hosts/loopback.sh"
  $ fresh_cluster 'NodeName=n1 CPUs=1 RealMemory=100 State=FUTURE' SlurmdParameters=config_overrides
  $ port=$(address); echo "SlurmctldPort=${port#*:}" >>$SLURM_CONF; join n1 "$(token)"; wait_node n1 idle
  $ sbatch -Q --wrap 'until [ -e go ]; do sleep 0.1; done'; wait_state 1 RUNNING
  $ mkdir -p $SITE/backup; sluice backup -q $SITE/backup/sluice-2026-03-01.db; cp ../run/keys/authority.pem $SITE/backup
  $ cluster kill controller; rm -r ../run; mkdir ../run

The scenario's folder stands for the default one.

  $ program bin/sluice "exec $(which sluice) \"\$@\" --dir $CLUSTER_DIR/run"
  $ mkdir -p $SITE/{etc,var/lib}; ln -s $CLUSTER_DIR $SITE/etc/slurm; ln -s $CLUSTER_DIR/run $SITE/var/lib/sluice
  $ sluice restore --dir ../run any.db 2>&1 | mask
  sluice: error: DIR/run holds no cluster; first run 'sluice up --no-start --conf FILE' with the site's slurm.conf
  $ PATH=$PWD/bin:$PATH follow backups.md '--no-start' >said
  $ touch go; wait_state 1 COMPLETED

A store that has gone is not replaced by an empty one, unless the site says so.

  $ sluice down -q; mv ../run/state aside; sluice up 2>&1 | mask
  sluice: error: this cluster's store, DIR/run/state/sluice.db, is missing. Mount its disk, or run 'sluice restore' with a backup. To start with no queue or history, delete DIR/run/run/last-store
  $ mv aside ../run/state; echo StateSaveLocation=$PWD/other >>$SLURM_CONF; sluice up 2>&1 | mask | grep -o 'Move.*there'
  Move DIR/run/state/sluice.db* there
  $ rm ../run/run/last-store; sluice up -q; sacct -nX | wc -l
  0
