Finished jobs go to a table that the controller makes. Off the cloud, its token comes from a service account's key.

  $ . $SCENARIO_DIR/cloud.sh
  $ cloud key >$CLUSTER_DIR/key.json
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=n1 Default=YES
  > DefMemPerCPU=10
  > SchedulerParameters=requeue_delay=0
  > RequeueExit=9
  > BigQueryTable=demo.hpc.jobs
  > BigQueryUrl=http://127.0.0.1:8080/bigquery/v2
  > BigQueryMetadataHost=127.0.0.1:1
  > BigQueryKeyFile=$CLUSTER_DIR/key.json
  > EOF
  $ rows() { cloud rows | jq -c "select(.job_name == \"$1\") | $2"; }
  $ wait_rows() { eventually "[[ \$(rows $1 .row_key | wc -l) == $2 ]]"; }
  $ complaint() { eventually "grep 'BigQuery: $1' $CLUSTER_DIR/run/log/controller.log"; }
  $ as alice sbatch -Q -J plain -c2 -t5 --comment=$'"quoted"\n\xe9' --wrap 'exit 3'; wait_rows plain 1
  $ rows plain '[.job_id, .user_name, .state, .exit_code, .cpus, .time_limit_seconds, .node_list, .end_time >= .submit_time]'
  ["1","alice","FAILED",3,2,300,"n1",true]
  $ rows plain '[.comment[:9], .insertId == .row_key]'
  ["\"quoted\"\n",true]

Each attempt and each task is a row with a key of its own.

  $ sbatch -Q -J again --wrap '[ -n "$SLURM_RESTART_COUNT" ] || exit 9'; sbatch -Q -J tasks -a 1-2 --wrap true
  $ wait_rows again 2; wait_rows tasks 2; rows again '[.attempt, .state]' | sort; rows tasks .job_id | sort
  [0,"REQUEUED"]
  [1,"COMPLETED"]
  "3_1"
  "3_2"

After a lost reply the row comes again, with the same key.

  $ cloud expire-tokens; cloud fault '{"on": "insertAll", "lose": true}'
  $ sbatch -Q -J lost --wrap true; wait_rows lost 2; rows lost .insertId | uniq | wc -l
  1

What finishes during an outage is sent afterwards, even by a controller that was killed meanwhile.

  $ cloud fault '{"on": "insertAll", "status": 403, "reason": "accessDenied", "times": 1000}'
  $ sbatch -Q -J outage -a 1-3 --wrap true; wait_empty; complaint 'HTTP 403 accessDenied'
  $ cluster kill controller; cloud mend; cluster start controller; wait_rows outage 3

A row that is refused holds up no other, and is not lost.

  $ cloud set '{"refused_job_name": "bad"}'
  $ bad=$(submit -J bad --wrap true); complaint "job $bad is refused: invalid job_name: No"
  $ sbatch -Q -J good --wrap true; wait_rows good 1
  $ cloud set '{"refused_job_name": null}'; scontrol reconfigure; wait_rows bad 1

A wrong dataset is named in the log. In the end the table has one key for each line of sacct.

  $ sed -i s/demo.hpc/demo.typo/ $SLURM_CONF; scontrol reconfigure; sbatch -Q -J late --wrap true
  $ complaint "the table cannot be made: HTTP 404 notFound: The resource .typo"
  $ sed -i s/demo.typo/demo.hpc/ $SLURM_CONF; scontrol reconfigure; wait_rows late 1
  $ cloud rows | wc -l; cloud rows | jq .row_key | sort -u | wc -l; sacct -aDXn | wc -l; cloud violations
  13
  12
  12
