Every route but those for the page and, on loopback, for metrics turns a stranger away, and REST gives each user the rights that the commands give.

  $ . "$SCENARIO_DIR/rest.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MaxNodeCount=10
  > EOF
  $ http openapi/v3 -H "Authorization: Bearer $(token bob)"
  200
  $ jq -r '.paths | to_entries[] | (.key | gsub("{[a-z_]*}"; "1")) as $path | .value | keys[] | "\(ascii_upcase) \($path)"' reply >routes
  $ (($(wc -l <routes) > 50)) && while read -r method path; do
  >   [[ $(http "${path#/}" -X $method) == 401 ]] || echo "$method $path"
  > done <routes
  GET /
  GET /app.css
  GET /app.js
  GET /icon.svg
  GET /metrics
  GET /metrics/jobs
  GET /metrics/nodes
  GET /metrics/partitions
  GET /metrics/scheduler
  POST /sluice/v1/sign-in

Each change, by another user, by the job's owner and by root:

  $ each() {
  >   for user in bob alice root; do
  >     id=$(submit alice "${setup:-}"); [[ -z ${setup:-} ]] || wait_state $id RUNNING
  >     body=${3//ID/$id}; path=${2//ID/$id}
  >     api $user $1 $path "$body" | cut -c1-3 | tr -d '\n'; jq -j 'if .status + .results | length > 0 then "(refused) " else " " end' reply
  >     scancel $id
  >   done | xargs echo "$1 $2:"
  > }
  $ each POST job/ID '{"name": "x"}'; each POST job/ID '{"hold": false}'; each POST job/ID '{"admin_comment": "x"}'
  POST job/ID: 403 200 200
  POST job/ID: 403 200 200
  POST job/ID: 403 403 200
  $ each DELETE job/ID; each DELETE jobs '{"jobs": ["ID"]}'
  DELETE job/ID: 403 200 200
  DELETE jobs: 200(refused) 200 200
  $ setup='hold: false, script: "#!/bin/sh\n/bin/sleep 600"'; each GET job/ID/requeue; each POST jobs/requeue '{"jobs": ["ID"]}'; setup=
  GET job/ID/requeue: 403 200 200
  POST jobs/requeue: 200(refused) 200 200
  $ each POST job/submit "{\"job\": $(job 'user_id: "alice"')}"; each POST job/allocate '{"job": {"user_id": "alice", "hold": true}}'
  POST job/submit: 403 200 200
  POST job/allocate: 403 200 200
  $ each POST node/n1 '{"comment": "x"}'; each POST nodes '{"name": "n1", "comment": "x"}'
  POST node/n1: 403 403 200
  POST nodes: 403 403 200
  $ each POST new/node '{"node_conf": "NodeName=n2 State=FUTURE"}'; each DELETE node/n2
  POST new/node: 403 403 200
  DELETE node/n2: 403 403 200
  $ course='{"name": "r", "users": "bob", "node_count": 1, "start_time": "now+1day", "duration": 5}'
  $ each POST reservation "$course"; each POST reservations '{"reservations": [{"name": "r", "comment": "x"}]}'; each DELETE reservation/r
  POST reservation: 403 403 200
  POST reservations: 403 403 200
  DELETE reservation/r: 403 403 200
  $ each POST partitions '{"partitions": [{"name": "p"}]}'; each DELETE partition/p; each GET reconfigure
  POST partitions: 403 403 200
  DELETE partition/p: 403 403 200
  GET reconfigure: 403 403 200

What PrivateData hides seems not to exist.

  $ each GET job/ID; echo PrivateData=jobs >>$SLURM_CONF; scontrol reconfigure; each GET job/ID; each DELETE job/ID
  GET job/ID: 200 200 200
  GET job/ID: 404 200 200
  DELETE job/ID: 404 200 200
