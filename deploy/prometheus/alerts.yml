# They expect the scrape job to be named sluice.
groups:
  - name: sluice-controller
    rules:
      - alert: SluiceControllerDown
        # A standby serves no metrics, so one answer is enough.
        expr: max by (job) (up{job="sluice"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No controller answers a scrape. Running jobs go on, and none starts.
      - alert: SluiceControllerRestarting
        expr: changes(process_start_time_seconds{job="sluice"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: The controller has started anew {{ $value }} times in 30 minutes.
      - alert: SluiceStoreNotWritable
        expr: sluice_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The store cannot be written, so changes are refused. The controller's log has the cause.
      - alert: SluiceStoreSlow
        expr: histogram_quantile(0.9, rate(sluice_store_commit_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A tenth of the commits take over 250 ms, and every command waits for one.
      - alert: SluiceRestErrors
        expr: sum by (job, instance) (rate(sluice_http_requests_total{status=~"5.."}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: REST requests fail for a cause on the controller's side.
      - alert: SluiceUsersThrottled
        expr: sum by (job, instance) (rate(slurm_controller_rpc_limited_total[5m])) > 1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Requests are over the rate limit. The controller's log names the users.

  - name: sluice-nodes
    rules:
      - alert: SluiceNodeDown
        # Without the labels that change while it stays down.
        expr: max by (job, instance, node) (slurm_node_info{state_base="DOWN", state_is_maintenance="false"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} is down.
      - alert: SluiceNodeFlapping
        expr: increase(slurm_node_fails_total[6h]) >= 3
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} has left service three times or more in six hours.
      - alert: SluiceNodeLongUnavailable
        expr: time() - sluice_node_unavailability_start_time_seconds > 3 * 86400
        labels: {severity: info}
        annotations:
          summary: Node {{ $labels.node }} has been down or drained for over three days.
      - alert: SluicePartitionDegraded
        expr: slurm_partition_nodes_down / (slurm_partition_nodes - slurm_partition_nodes_future) > 0.25
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over a quarter of the nodes of partition {{ $labels.partition }} are down.

  - name: sluice-jobs
    rules:
      - alert: SluiceQueueStalled
        expr: >-
          slurm_schedule_queue_len > 0 and slurm_jobs_pending > slurm_jobs_hold and slurm_jobs_running == 0
          and increase(sluice_jobs_started_total[30m]) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Jobs wait for room, yet none runs or starts. `sluice why JOB` tells the cause.
      - alert: SluiceJobsLostWithNodes
        expr: increase(sluice_jobs_ended_total{state="NODE_FAIL"}[1h]) > 5
        labels: {severity: warning}
        annotations:
          summary: Over five jobs were lost with their nodes in an hour.
