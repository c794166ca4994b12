GET /sluice/v1/events, as a stranger, the owner, another user and an administrator.

  $ source $SCENARIO_DIR/http.sh
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > PrivateData=jobs
  > EOF
  $ events=sluice/v1/events
  $ statuses "$events?once=true"
  401 200 200 200
  $ start=$(sed -n 's/^id: //p' reply | tail -1)
  $ follow() { curl -sN --noproxy '*' -D headers -H "Authorization: Bearer $(as alice scontrol token $1 | cut -d= -f2)" "$SLURM_REST_URL/$events"; }
  $ follow >live & eventually 'grep ready live'
  $ grep -i '^content-type' headers | tr -d '\r'
  Content-Type: text/event-stream
  $ as bob sbatch -Q --hold --wrap true; as alice sbatch -Q --hold -A $'\xff\n\nevent: x' --wrap true; as alice scancel 2
  $ eventually 'grep CANCELLED live'; sed -E 's/[0-9]{16}/S/; s/,"time".*//' live
  id: S-0
  event: ready
  data: {"id":"S-0","kind":"ready"
  
  id: S-2
  event: job.submitted
  data: {"id":"S-2","kind":"job.submitted"
  
  id: S-3
  event: job.state
  data: {"id":"S-3","kind":"job.state"
  
  $ told() { get "$1" "$events?once=true&$2" "${@:3}" >/dev/null; sed -n 's/^data: //p' reply | jq -r '[.kind, .job_id // .reason // empty] | join(":")' | xargs; }
  $ for user in alice bob carol root; do told $user after=$start; done
  ready job.submitted:2 job.state:2 end
  ready job.submitted:1 end
  ready end
  ready job.submitted:1 job.submitted:2 job.state:2 end
  $ told root "after=$start&kind=job.submitted&user=bob"; told root "after=$start&job=2&kind=job.state"
  ready job.submitted:1 end
  ready job.state:2 end

The header wins over the parameter. An id from another run gives a reset, and what is no id an error.

  $ told root after=$start -H "Last-Event-ID: ${start%-*}-2"
  ready job.state:2 end
  $ told root after=5-1
  reset:controller_restarted end
  $ get alice "$events?after=soon"; jq -r '.errors[0].description' reply
  400
  *'soon' is not the id of an event* (glob)

The stream ends with its token, and the controller lets go of a reader who leaves.

  $ follow lifespan=2 | grep ^event
  event: ready
  event: expired
  $ series root metrics sluice_event_readers
  sluice_event_readers 1
  $ get alice $events --max-time 0.3 >/dev/null; eventually 'series root metrics sluice_event_readers | grep " 1$"' 5

Row C3: over the rate limit REST answers 429, but a stream that has begun goes on.

  $ echo SlurmctldParameters=rl_enable,rl_bucket_size=2,rl_refill_period=3600 >>$SLURM_CONF; scontrol reconfigure
  $ for n in 1 2 3; do get bob slurm/v0.0.45/diag -D headers; done | xargs; grep -i ^retry-after headers | tr -d '\r'
  200 200 429
  Retry-After: 1
  $ for path in $events slurm/v0.0.45/jobs slurm/v0.0.45/nodes; do get bob $path; done | xargs
  429 429 429
  $ eventually '[[ $(get alice metrics/jobs) == 429 ]]'
  $ for n in 1 2 3; do scontrol update nodename=n1 state=drain reason=r$n; eventually "grep r$n live" 5; done

It does not keep the controller from stopping.

  $ timeout 5 scontrol shutdown; wait
