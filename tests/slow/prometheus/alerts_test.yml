# Each rule fires when it should, and none does on a healthy cluster.
rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m
tests:
  - name: healthy
    interval: 1m
    input_series:
      - {series: 'up{job="sluice", instance="primary"}', values: 1x70}
      - {series: 'up{job="sluice", instance="standby"}', values: 0x70}
      - {series: 'process_start_time_seconds{job="sluice"}', values: 1x50 2x20}
      - {series: sluice_store_writable, values: 1x70}
      - {series: 'sluice_store_commit_duration_seconds_bucket{le="0.01"}', values: 0+60x70}
      - {series: 'sluice_store_commit_duration_seconds_bucket{le="+Inf"}', values: 0+60x70}
      - {series: 'sluice_http_requests_total{status="404"}', values: 0+600x70}
      - {series: slurm_controller_rpc_limited_total, values: 0+5x70}
      - {series: 'slurm_node_info{node="n1", state_base="DOWN", state_is_maintenance="true"}', values: 1x70}
      - {series: 'slurm_node_fails_total{node="n1"}', values: 7x30 8x40}
      - {series: 'sluice_node_unavailability_start_time_seconds{node="n1"}', values: 0x70}
      - {series: 'slurm_partition_nodes{partition="main"}', values: 8x70}
      - {series: 'slurm_partition_nodes_future{partition="main"}', values: 0x70}
      - {series: 'slurm_partition_nodes_down{partition="main"}', values: 1x70}
      - {series: slurm_schedule_queue_len, values: 3x70}
      - {series: slurm_jobs_pending, values: 3x70}
      - {series: slurm_jobs_hold, values: 0x70}
      - {series: slurm_jobs_running, values: 1x70}
      - {series: sluice_jobs_started_total, values: 5x70}
      - {series: 'sluice_jobs_ended_total{state="NODE_FAIL"}', values: 9x30 10x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 65m, exp_samples: []}

  - name: ailing
    interval: 1m
    input_series:
      - {series: 'up{job="sluice"}', values: 0x70}
      - {series: 'process_start_time_seconds{job="sluice"}', values: 0+1x70}
      - {series: sluice_store_writable, values: 0x70}
      - {series: 'sluice_store_commit_duration_seconds_bucket{le="0.25"}', values: 0+30x70}
      - {series: 'sluice_store_commit_duration_seconds_bucket{le="1"}', values: 0+60x70}
      - {series: 'sluice_store_commit_duration_seconds_bucket{le="+Inf"}', values: 0+60x70}
      - {series: 'sluice_http_requests_total{status="503"}', values: 0+60x70}
      - {series: slurm_controller_rpc_limited_total, values: 0+120x70}
      - {series: 'slurm_node_info{node="n1", state_base="DOWN", state_is_maintenance="false"}', values: 1x70}
      - {series: 'slurm_node_fails_total{node="n1"}', values: 0x10 1x10 2x10 3x40}
      - {series: 'sluice_node_unavailability_start_time_seconds{node="n1"}', values: -300000x70}
      - {series: 'slurm_partition_nodes{partition="main"}', values: 8x70}
      - {series: 'slurm_partition_nodes_future{partition="main"}', values: 5x70}
      - {series: 'slurm_partition_nodes_down{partition="main"}', values: 1x70}
      - {series: slurm_schedule_queue_len, values: 3x70}
      - {series: slurm_jobs_pending, values: 3x70}
      - {series: slurm_jobs_hold, values: 0x70}
      - {series: slurm_jobs_running, values: 0x70}
      - {series: sluice_jobs_started_total, values: 5x70}
      - {series: 'sluice_jobs_ended_total{state="NODE_FAIL"}', values: 0+1x70}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 65m
        exp_samples: [{labels: "{}", value: 12}]
    alert_rule_test:
      - eval_time: 65m
        alertname: SluiceNodeDown
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations: {summary: Node n1 is down.}
