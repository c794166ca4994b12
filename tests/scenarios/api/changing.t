Jobs, nodes, partitions and reservations change over REST as they do with scontrol.

  $ . "$SCENARIO_DIR/rest.sh"
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MaxNodeCount=10
  > EOF
  $ submit alice 'time_limit: 60'; submit alice 'array: "1-4", name: "sweep"'; submit bob 'name: "sweep"'
  1
  2
  3

An update is whole or nothing. W1: it also holds and releases.

  $ api alice POST job/1 '{"tasks": 2, "memory_per_node": 500, "time_limit": 30, "dependency": "afterok:3", "hold": false}'
  200
  $ squeue -h -j 1 -o '%C %m %l %r'; api alice POST job/1 '{"hold": true}'; squeue -h -j 1 -o %r
  2 500M 30:00 Dependency
  200
  JobHeldUser
  $ api alice POST job/1 '{"name": "no", "array": "1-2"}'; api alice POST job/1 '{"name": "no", "admin_comment": "x"}'; squeue -h -j 1 -o %j
  400 array cannot be updated
  403 job 1: Access/permission denied
  sbatch
  $ api alice POST job/1 '{}'; api alice POST job/one '{"name": "x"}'
  400 the body changes nothing
  404 'one' is not a job id
  $ scontrol hold 1; api alice POST job/1 '{"name": "half", "hold": false}' | cut -c1-3; squeue -h -j 1 -o %j
  403
  sbatch
  $ api alice POST job/1.batch '{"comment": "x"}'; api alice POST job/1 '{"comment": "x", "contiguous": false}'
  400 that is a step; name its job
  200

No slip in a condition widens what is cancelled.

  $ for body in '{}' '{"jobname": "sweep", "user_name": "bob"}' '{"job_name": "", "user_name": "bob"}' '{"jobs": []}' '{"job_state": "PNEDING"}'; do
  >   api root DELETE jobs "$body"
  > done
  400 the body names no job and no condition
  400 jobname is unknown
  400 job_name is empty
  400 jobs is empty
  400 'PNEDING' is no job_state
  $ api root DELETE 'job/1?singal=USR1'; api root DELETE job/1 '{"signal": "USR1"}'; api root DELETE 'job/1?signal=NOPE'; squeue -h | wc -l
  400 the query parameter singal is unknown
  400 this request takes no body
  400 'NOPE' is no signal
  3
  $ api root DELETE 'job/2?flags=ARRAY_TASK'; api root DELETE 'job/1?flags=FULL_STEPS_ONLY'; api root DELETE jobs '{"user_id": "bob", "user_name": "alice"}'
  400 ARRAY_TASK needs the task's own name, as 12_3
  400 to end a step, name it, as 12.0
  400 user_id and user_name are different users
  $ api alice DELETE 'job/2_[1-2]'; squeue -h -j 2 -o %i
  200
  2_[3-4]
  $ api alice DELETE jobs '{"jobs": ["1", "3"]}'; jq -c '.status[] | [.step_id, .error.code]' reply
  200
  ["3",2002]
  $ api alice DELETE job/1; jq '.warnings | length' reply
  200
  1
  $ id=$(submit alice 'hold: false, script: "#!/bin/sh\nsleep 600", environment: ["PATH=/bin"]'); wait_state $id RUNNING
  $ api alice GET "job/$id/requeue?flag=Hold"; http slurm/v0.0.45/job/$id/requeue -I -H "Authorization: Bearer $(token alice)"
  400 the query parameter flag is unknown
  405
  $ api alice GET "job/$id/requeue?flags=Hold"; wait_state $id PENDING; scontrol show job $id | field Restarts Priority
  200
  Restarts=1
  Priority=0

Nodes:

  $ api root POST nodes '{"name": ["n[1-2]"], "state": "drain", "reason": "fans", "weight": 9, "address": []}'; sinfo -h -o '%N %T %w %E' | sort
  200
  n3 idle 1 none
  n[1-2] drained 9 fans
  $ api root POST node/n9 '{"comment": "x"}' | cut -c1-3; api root POST 'node/n[1-2]' '{"state": ["RESUME"]}'
  404
  200
  $ api root POST new/node '{"node_conf": "NodeName=later CPUs=2 State=FUTURE"}'; scontrol -F show node later | field CPUTot
  200
  CPUTot=2
  $ api root DELETE node/later; scontrol -F show node later
  200
  Node later not found
  [1]

Reservations and partitions are made, or updated if they exist.

  $ api root POST reservation '{"name": "course", "users": ["alice", "bob"], "node_list": ["n1"], "start_time": 2209017600, "duration": 90}'
  200
  $ api root POST reservations '{"reservations": [{"name": "course", "node_list": "n[1-2]", "flags": ["MAINT"]}]}'; jq -c .reservations reply
  200
  [{"name":"course"}]
  $ scontrol show reservation | field StartTime Duration Nodes Users
  StartTime=2040-01-01T08:00:00
  Duration=01:30:00
  Nodes=n[1-2]
  Users=alice,bob
  $ api root POST partitions '{"partitions": [{"name": "short", "nodes": {"configured": "n3"}, "maximums": {"time": 10}},
  >   {"name": "main", "priority": {"tier": 4}}]}'; sinfo -h -o '%R %l %p' | sort
  200
  main infinite 4
  short 10:00 1
  $ scontrol show partition >before; api root GET partitions; api root POST partitions @reply; scontrol show partition | diff before -
  200
  200
  $ api root DELETE partition/short; api root DELETE partition/short | cut -c1-3; api root GET reconfigure
  200
  404
  200
