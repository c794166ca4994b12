Faults that pass cost only time, and no VM is doubled.

  $ . $SCENARIO_DIR/cloud.sh
  $ cloud_up SyncInterval=1 RestTime=1 <<EOF
  > CloudNodeSet=job Template=plain MaxNodes=3 Exclusive=yes Placement=yes MaxDistance=2
  > CloudNodeSet=kept Template=plain Static=1
  > PartitionName=job Nodes=job Default=YES
  > PartitionName=kept Nodes=kept
  > EOF
  $ eventually 'sinfo -h -p kept -o %T | grep -x idle'; cloud events
  made 1 n2-standard-2 in east1-a
  $ fault() { cloud fault "{\"on\": \"$1\", $2}"; }
  $ fault resourcePolicies.insert '"lose": true'
  $ fault bulkInsert '"status": 403, "reason": "rateLimitExceeded"'; fault bulkInsert '"status": 503, "reason": "backendError"'
  $ fault bulkInsert '"lose": true'
  $ fault getGuestAttributes '"status": 500, "reason": "backendError"'; fault instances.delete '"lose": true'
  $ fault resourcePolicies.delete '"status": 400, "reason": "resourceInUseByAnotherResource"'
  $ cloud expire-tokens; cloud set '{"early_waits": true, "page_size": 1}'
  $ job=$(submit -N3 --wrap "$until_go"); wait_state $job RUNNING; cloud events
  made 3 n2-standard-2 in east1-a
  $ cloud show test-job-0 | jq -c '[.labels["sluice-job"], .scheduling.onHostMaintenance]'
  ["1","TERMINATE"]

The topology follows the physical hosts.

  $ eventually 'scontrol show topology | grep job_s1'; scontrol show topology | grep Name=job_ | cut -d' ' -f1,2,4
  SwitchName=job_c1 Level=2 Nodes=test-job-[0-2]
  SwitchName=job_b1 Level=1 Nodes=test-job-[0-2]
  SwitchName=job_s0 Level=0 Nodes=test-job-[0-1]
  SwitchName=job_s1 Level=0 Nodes=test-job-2

Nothing is concluded from a listing that lags or lacks a zone.

  $ cloud set '{"lagging_lists": true}'; sluice cloud status | grep -c ' up$'
  4
  $ cloud set '{"lagging_lists": false, "missing_zone": "east1-a"}'; sluice cloud status | grep -e more -e stray
  There may be more than is listed: east1-a does not answer
  $ cloud set '{"missing_zone": null}'; squeue -h -o %T; touch go
  RUNNING
  $ wait_kept() { eventually '[[ $(cloud inventory) == "vm test-kept-0 east1-a" ]] && sinfo -h -p kept -o %T | grep -x idle'; }
  $ wait_kept; cloud faults

The other words for a stock-out, and VMs whose operations are not listed yet.

  $ cloud set '{"lagging_lists": true}'; fault bulkInsert '"status": 503, "reason": "VM_MIN_COUNT_NOT_REACHED"'
  $ fault zoneOperations.wait '"status": 429, "reason": "tooMany"'
  $ srun -Q true; cloud events; cloud set '{"lagging_lists": false}'; wait_kept; cloud faults; sluice cloud resume
  made 1 n2-standard-2 in east1-b
  $ fault bulkInsert '"operation_error": "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS"'
  $ fault bulkInsert '"operation_error": "INSUFFICIENT_RESOURCE_CAPACITY"'
  $ srun -Q true; cloud events | cut -d' ' -f1; wait_kept; sluice cloud resume
  refused
  refused
  made

A VM whose call is made again, after the cloud has forgotten the first, is adopted by its labels.

  $ fault bulkInsert '"lose": true, "forget": true'; srun -Q true; cloud events | cut -d' ' -f1,2; wait_kept
  made 1
  refused 1

A VM with the cluster's labels that it does not know is deleted. Somebody else's with a node's name is left alone.

  $ labels=$(cloud show test-kept-0 | jq -c '.labels | .["sluice-launch"] = "7"')
  $ cloud create '{"name": "stray", "zone": "west1-a", "properties": {"labels": '$labels'}}'; wait_kept
  $ cloud create '{"name": "test-job-0", "zone": "east1-a"}'
  $ srun -Q printenv SLURMD_NODENAME; sinfo -hR -o '%N %E'; cloud vanish test-job-0; wait_kept; cloud events >/dev/null
  test-job-1
  test-job-0 A VM in east1-a that is not this cluster's has its name

A static VM that vanishes, stops, or is to be maintained is made again, and a job on it is requeued.

  $ id() { scontrol show node test-kept-0 | field InstanceId; }
  $ replaced() { local old=$(id); "$@"; eventually "! id | grep $old"; wait_kept; cloud events; }
  $ rm go; job=$(submit -p kept --wrap "$until_go"); wait_state $job RUNNING
  $ replaced eval 'cloud vanish test-kept-0; touch go'; sacct -DXnP -j $job -o State
  made 1 n2-standard-2 in east1-a
  NODE_FAIL
  COMPLETED
  $ replaced cloud patch '{"name": "test-kept-0", "status": "TERMINATED"}'
  made 1 n2-standard-2 in east1-a
  $ replaced cloud patch '{"name": "test-kept-0", "resourceStatus": {"upcomingMaintenance": {"windowStartTime": "2037-01-01T00:00:00Z"}}}'
  made 1 n2-standard-2 in east1-a

So is one that runs on with a dead daemon.

  $ echo SlurmdTimeout=3 >>$SLURM_CONF; scontrol reconfigure; replaced cloud halt test-kept-0
  made 1 n2-standard-2 in east1-a
  $ cloud violations
