sdiag's figures follow what the scheduler does.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ figures() { sdiag --json | jq -c ".statistics | $1"; }
  $ as alice sbatch -Q -t 60 --wrap 'sleep 600'; as alice sbatch -Q -t 60 -c 2 --wrap true
  $ as bob sbatch -Q -t 1 --wait --wrap 'exit 1'
  [1]
  $ as bob sbatch -Q -t 1 --wait -o /nowhere/out --wrap true 2>/dev/null || true
  $ as bob sbatch -Q --hold --array 1-10 --wrap true; as bob scancel '5_[1-4]'
  $ figures '{jobs_submitted, jobs_started, jobs_completed, jobs_canceled, jobs_failed, jobs_pending, jobs_running}'
  {"jobs_submitted":14,"jobs_started":3,"jobs_completed":1,"jobs_canceled":4,"jobs_failed":1,"jobs_pending":7,"jobs_running":1}
  $ figures '{bf_backfilled_jobs, bf_last_backfilled_jobs, bf_table_size, schedule_queue_length}'
  {"bf_backfilled_jobs":2,"bf_last_backfilled_jobs":2,"bf_table_size":1,"schedule_queue_length":1}
  $ figures '[.schedule_cycle_total >= .bf_cycle_counter, .bf_cycle_counter >= 2, .schedule_cycle_max > 0, .server_thread_count > 1]'
  [true,true,true,true]
  $ figures '.rpcs_by_message_type[] | select(.type_id == 4003) | [.message_type, .count, .total_time > 0]'
  ["REQUEST_SUBMIT_BATCH_JOB",5,true]
  $ sdiag | grep -o 'REQUEST_WAIT_FOR_JOBS .*count:2 ' | tr -s ' '
  REQUEST_WAIT_FOR_JOBS (200??) count:2  (glob)

The orders of requests, and the forms of data.

  $ column() { sdiag $1 | sed -n '/by message type/,/^$/p' | sed -nE "s/.*$2 *([0-9]+).*/\1/p"; }
  $ column '' count: | sort -cnr; column -i '\(' | sort -cn; column -t total_time: | sort -cnr; column -T ave_time: | sort -cnr
  $ column -i '\(' | head -1
  1008
  $ sdiag --json=v0.0.44 | jq .statistics.parts_packed; figures .parts_packed
  1
  null
  $ sdiag --yaml | grep jobs_submitted
    jobs_submitted: 14
  $ sdiag -M elsewhere 2>/dev/null
  [1]

A reset keeps what is counted since the start, and what is so now.

  $ as alice sdiag -r
  slurm_reset_statistics: Access/permission denied
  [255]
  $ sdiag -r
  Reset scheduling statistics
  $ figures '{bf_backfilled_jobs, bf_last_backfilled_jobs, bf_cycle_counter, jobs_pending, users: [.rpcs_by_user[].user]}'
  {"bf_backfilled_jobs":2,"bf_last_backfilled_jobs":0,"bf_cycle_counter":0,"jobs_pending":7,"users":["root"]}

The queue is counted again after a restart. PrivateData hides who else asks.

  $ echo PrivateData=jobs >>$SLURM_CONF; cluster kill controller; cluster start controller
  $ figures '{jobs_submitted, jobs_pending, jobs_running}'
  {"jobs_submitted":0,"jobs_pending":7,"jobs_running":1}
  $ as bob squeue >/dev/null; as alice sdiag --json | jq -c '[.statistics.rpcs_by_user[].user]'
  ["alice"]
