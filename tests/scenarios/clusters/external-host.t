A3: AccountingStorageExternalHost gives another cluster each job's record, durably and once.

  $ . "$SCENARIO_DIR/linked.sh"
  $ cluster_up <<EOF
  > ClusterName=a
  > NodeName=a1 CPUs=1 RealMemory=100
  > PartitionName=of_a Nodes=ALL Default=YES
  > DefMemPerCPU=10
  > EOF
  $ another b AccountingStorageExternalHost=a
  $ unsent() { at b sluice clusters | awk '$1 == "a" { print $4 }'; }
  $ records() { sacct -nP -a -M b -o cluster,jobid,user,state,exitcode,submitline "$@"; }
  $ as alice sbatch -Q -J own --wrap true

Records wait, through a restart, for a link that is not there yet or is down.

  $ at b as alice sbatch -Q --wait --wrap 'srun true; exit 2'
  [2]
  $ unsent; at b links
  1
  b self is-root up
  a unlinked - down
  $ link b --external; eventually '[[ $(unsent) == 0 ]]'
  $ cluster kill controller
  $ at b as bob sbatch -Q --wait -a 1-2 --wrap true; controller kill b; controller start b; unsent
  2
  $ cluster start controller; eventually '[[ $(unsent) == 0 ]]'

A record that is sent again, here since it was changed, replaces the first.

  $ at b sacctmgr -Qi modify job where jobid=1 set comment=again; eventually '[[ $(unsent) == 0 ]]'

They answer when the sender cannot, even once it is removed, and are no part of the receiver's own history.

  $ controller kill b; eventually 'sluice clusters | grep down'; records
  sacct: warning: cluster b does not answer; these are the records that it has sent
  b|1|alice|FAILED|2:0|sbatch -Q --wait ...
  b|1.batch||FAILED|2:0|
  b|1.0||COMPLETED|0:0|srun true
  b|2_1|bob|COMPLETED|0:0|sbatch -Q --wait -a 1-2 ...
  b|2_1.batch||COMPLETED|0:0|
  b|2_2|bob|COMPLETED|0:0|sbatch -Q --wait -a 1-2 ...
  b|2_2.batch||COMPLETED|0:0|
  $ sluice clusters remove b; cluster kill controller; cluster start controller; records -X -j 1 -o comment
  sacct: warning: cluster b does not answer; these are the records that it has sent
  b|1|alice|FAILED|2:0|sbatch -Q --wait ...|again
  $ sacct -nXP -a -o cluster,jobid,jobname; sacct -nXP -j 1 -o jobname; as alice sbatch -d afterok:2 --wrap true
  a|1|own
  own
  sbatch: error: Batch job submission failed: Job dependency problem
  [1]

A cluster that hears of its removal while it stores that sender's records carries on.

  $ controller start b; eventually 'at b sluice clusters | grep refuses'; at b sluice clusters remove a; link b --external
  $ receiver=$(sluiced pids controller); kill -STOP $receiver
  $ at b as alice sbatch -Q --wait --wrap true; sleep 1.5; at b sluice clusters remove a; kill -CONT $receiver
  $ eventually 'links | grep "b unlinked"'; [[ $(sluiced pids controller) == $receiver ]]

Notes for a link that will not come are dropped on request, for good.

  $ unsent; at b sluice clusters remove a; controller kill b; controller start b; at b links
  1
  b self is-root up
