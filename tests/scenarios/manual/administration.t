The manual's pages for administrators, each on a fresh cluster.

  $ . "$SCENARIO_DIR/manual.sh"

  $ fresh_cluster
  $ printf '%s\n' TreeWidth=8 'NodeName=n[1-4] RealMemroy=100' 'PartitionName=main Nodes=ALL Default=YES' >slurm.conf
  $ follow configuration.md

  $ fresh_cluster; sbatch -Q -H job.sh; mkdir site
  $ sed 's/=100$/=200/; s/n\[1-2\]/n[1-3]/; s/Default=YES/& MaxTime=60/' $SLURM_CONF >site/slurm.conf
  $ follow versions.md; sinfo -ho '%N %l'
  n[1-3] 1:00:00

  $ fresh_cluster; sbatch -Q -H -J before job.sh; mkdir -p $SITE/backup
  $ follow backups.md 'sluice backup' >said; mv $SITE/backup/sluice-*.db $SITE/backup/sluice-2026-03-01.db
  $ follow backups.md 'sluice down' >said; sbatch --parsable -H job.sh; squeue -ho %j -S i
  1000002
  before
  job.sh

  $ fresh_cluster 'NodeName=n[1-8] RealMemory=100' RebootProgram=/bin/true
  $ sbatch -Q -w n8 job.sh; wait_state 1 RUNNING; follow reboots.md; eventually 'sinfo -hn n1 -o %T | grep -F reboot^'
  Submitted batch job 2

  $ fresh_cluster; program $SITE/etc/slurm/prolog.d/50-gpus 'true'; program ../epilog.sh true; files_of hooks.md
  $ echo TaskProlog=task-prolog.sh >>$SLURM_CONF; scontrol reconfigure; MANPATH=set srun sh -c 'echo $SCRATCH $MANPATH'
  a line for the task's output
  /scratch/1
  $ program $SITE/etc/slurm/prolog.d/50-gpus 'sleep 60'; sed -i s/=120/=1/ $SLURM_CONF; scontrol reconfigure
  $ sbatch -Q -w n1 job.sh; eventually 'sinfo -hR | grep n1'; follow hooks.md

  $ fresh_cluster PartitionName={gpu,new}' Nodes=ALL'; printf '%s\n' {JobSubmit,CliFilter}Plugins=lua >>$SLURM_CONF; files_of lua.md
  $ sbatch -Q -p old job.sh; squeue -ho '%P %l'; sbatch -p gpu job.sh
  new 20:00
  sbatch: error: the gpu partition needs --gres=gpu
  sbatch: error: Invalid generic resource (gres) specification
  [1]

  $ fresh_cluster FirstJobId=7; cp "$SCENARIO_DIR/../hooks/probe_plugin.c" tidy.c
  $ sed -i 's/SPANK_PLUGIN(probe/SPANK_PLUGIN(tidy/' tidy.c; mkdir -p $SITE/usr/local/lib/slurm
  $ install -D -t $SITE/usr/local/include/slurm "$ROOT/src/spank/spank.h"
  $ follow spank.md 'cc -shared'; files_of spank.md
  $ PROBE=crash:user_init:remote sbatch -QW job.sh; follow spank.md 'SystemComment'

  $ fresh_cluster; sbatch -Q -H -J before job.sh
  $ echo "StoreUrl=$("$ROOT/tools/test-postgres" start $CLUSTER_DIR/postgres)" >>$SLURM_CONF
  $ follow postgresql.md 'move-store' | mask; squeue -ho %j
  The store is now in PostgreSQL, and every row has been compared. The old one is kept as DIR/run/state/sluice.db.moved.
  before
