What /metrics tells, and to whom.

  $ source $SCENARIO_DIR/http.sh
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=n[1-2] Default=YES
  > PartitionName=other Nodes=n[2-3]
  > DefMemPerCPU=100
  > MetricsType=metrics/openmetrics
  > EOF
  $ as alice sbatch -Q -w n1 -n3 -A $'a"\\\xff' -J $'secret\n"' --wrap 'sleep 600'; wait_state 1 RUNNING
  $ as bob sbatch -Q --hold -p main,other -c2 --array 1-5 --wrap true
  $ scontrol update nodename=n3 state=down reason='alice broke it'
  $ series - metrics 'slurm_(partition_)?jobs(_pending|_running|_hold|_cpus_alloc|_cpus_pending)?'
  slurm_jobs 6
  slurm_jobs_pending 5
  slurm_jobs_hold 5
  slurm_jobs_running 1
  slurm_jobs_cpus_pending 10
  slurm_jobs_cpus_alloc 3
  slurm_partition_jobs{partition="main"} 6
  slurm_partition_jobs{partition="other"} 5
  slurm_partition_jobs_pending{partition="main"} 5
  slurm_partition_jobs_pending{partition="other"} 5
  slurm_partition_jobs_hold{partition="main"} 5
  slurm_partition_jobs_hold{partition="other"} 5
  slurm_partition_jobs_running{partition="main"} 1
  slurm_partition_jobs_running{partition="other"} 0
  slurm_partition_jobs_cpus_pending{partition="main"} 10
  slurm_partition_jobs_cpus_pending{partition="other"} 10
  slurm_partition_jobs_cpus_alloc{partition="main"} 3
  slurm_partition_jobs_cpus_alloc{partition="other"} 0
  $ grep -E '^slurm_nodes' reply | grep -v ' 0$\|free'
  slurm_nodes 3
  slurm_nodes_mixed 1
  slurm_nodes_idle 1
  slurm_nodes_down 1
  slurm_nodes_cpus 12
  slurm_nodes_cpus_effective 12
  slurm_nodes_cpus_alloc 3
  slurm_nodes_cpus_idle 5
  slurm_nodes_memory_bytes 3145728000
  slurm_nodes_memory_effective_bytes 3145728000
  slurm_nodes_memory_alloc_bytes 314572800
  $ grep -E '^slurm_node_(cpus_(total|allocated|idle)|memory_allocated_bytes|partition).*n1' reply
  slurm_node_partition{node="n1",partition="main"} 1
  slurm_node_cpus_total{node="n1"} 4
  slurm_node_cpus_allocated{node="n1"} 3
  slurm_node_cpus_idle{node="n1"} 1
  slurm_node_memory_allocated_bytes{node="n1"} 314572800
  $ grep -E '^(sluice_jobs_(submitted|started)_total|sluice_store_writable|slurm_controller_rpc_calls_total.*SUBMIT)' reply
  sluice_jobs_submitted_total 6
  sluice_jobs_started_total 1
  sluice_store_writable 1
  slurm_controller_rpc_calls_total{message_type="REQUEST_SUBMIT_BATCH_JOB"} 2
  $ grep -cE '^sluice_store_(commit_duration_seconds_count|records_written_total|size_bytes) [1-9]' reply
  3

A stranger learns no name, not even from a node's reason. Paths that do not exist add no label.

  $ get - no/such/alice >/dev/null; series - metrics sluice_http_requests_total | sort
  sluice_http_requests_total{method="",route="",status="404"} 1
  sluice_http_requests_total{method="GET",route="/metrics",status="200"} 1
  $ grep -cE 'alice|bob|secret' reply
  0
  [1]
  $ series bob metrics/nodes slurm_node_info | grep n3
  slurm_node_info{node="n3",state="down",state_base="DOWN",state_is_drain="false",state_is_maintenance="false",state_is_reserved="false",reason="alice broke it"} 1
  $ series bob 'metrics/nodes?totals_only=true' 'slurm_nodes|slurm_node_.*'
  slurm_nodes 3
  $ paths='metrics metrics/jobs metrics/nodes metrics/partitions metrics/scheduler metrics/jobs-users-accts metrics/running-jobs'
  $ for path in $paths slurm/v0.0.44/diag; do echo "$(statuses $path) $path"; done
  200 200 200 200 metrics
  200 200 200 200 metrics/jobs
  200 200 200 200 metrics/nodes
  200 200 200 200 metrics/partitions
  200 200 200 200 metrics/scheduler
  401 200 200 200 metrics/jobs-users-accts
  401 200 200 200 metrics/running-jobs
  401 200 200 200 slurm/v0.0.44/diag

Users' text stays a label.

  $ series bob metrics/jobs-users-accts 'slurm_(user|account)_jobs' | sed 's/\xef\xbf\xbd/REPLACED/'
  slurm_user_jobs{username="alice"} 1
  slurm_user_jobs{username="bob"} 5
  slurm_account_jobs{account="a\"\\REPLACED"} 1
  $ series bob metrics/running-jobs 'slurm_job_(info|cpus)|slurm_node_job' | sed 's/,account=.*,p/,p/'
  slurm_job_info{job_id="1",job_name="secret\n\"",job_state="RUNNING",username="alice",partition="main"} 1
  slurm_job_cpus{job_id="1"} 3
  slurm_node_job{node="n1",job_id="1"} 1

A reset of sdiag leaves the counters. A node's own outlast a restart.

  $ sdiag -r >/dev/null; series - metrics/scheduler 'slurm_sdiag_jobs_submitted|sluice_jobs_submitted_total'
  slurm_sdiag_jobs_submitted 0
  sluice_jobs_submitted_total 6
  $ scontrol update nodename=n3 state=resume; scontrol update nodename=n1 state=drain reason=fan
  $ cluster kill controller; cluster start controller
  $ series - metrics '(slurm|sluice)_node_(fails_total|.*_count|.*start_time_seconds)|slurm_jobs'
  slurm_jobs 6
  slurm_node_fails_total{node="n1"} 1
  slurm_node_fails_total{node="n2"} 0
  slurm_node_fails_total{node="n3"} 1
  slurm_node_unavailability_duration_seconds_count{node="n3"} 1
  sluice_node_draining_start_time_seconds{node="n1"} 1* (glob)

Under PrivateData each sees their own, and a stranger nothing.

  $ configure() { echo "$1" >>$SLURM_CONF; scontrol reconfigure; }
  $ seen() { for user; do series $user metrics 'slurm_jobs|slurm_nodes|slurm_partitions' | cut -d' ' -f2 | xargs; done; }
  $ configure PrivateData=jobs,nodes,partitions
  $ for path in $paths; do statuses $path; done | uniq
  401 200 200 200
  $ seen alice bob carol root
  1 0 0
  5 0 0
  0 0 0
  6 3 2
  $ for path in $paths slurm/v0.0.45/diag; do get bob $path >/dev/null; grep -E 'alice|secret|"n1"|"main"' reply; done
  [1]

The site may open the metrics to all, or to some alone.

  $ configure MetricsParameters=ignore_private_data; seen - carol
  6 3 2
  6 3 2
  $ statuses metrics/jobs-users-accts; series carol metrics/running-jobs slurm_job_cpus
  401 200 200 200
  $ configure MetricsAuthUsers=carol,bob
  $ for path in $paths; do statuses $path; done | uniq
  401 403 200 200
  $ seen bob; as bob squeue -h -u alice
  6 3 2
