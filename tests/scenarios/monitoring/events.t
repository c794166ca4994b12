`sluice events` tells what happens, in order, and goes on from any id.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ now() { sluice events --once --json | jq -r 'select(.kind == "end").id'; }
  $ since() { "${@:3}" sluice events --once --after "$1" $2 | cut -d' ' -f3- | grep -vxE 'ready|end'; }
  $ start=$(now)
  $ sluice events --json --kind job.state >live &
  $ reader=$!; eventually 'grep ready live'
  $ as alice sbatch -Q --wait -w n1 --wrap 'exit 3'
  [3]
  $ as bob sbatch -Q --hold --array 1-3 --wrap true
  $ as bob scontrol update job 2 Comment=later
  $ as bob scancel 2_2
  $ scontrol update nodename=n2 state=drain reason=$'fan "B"'
  $ since $start
  job.submitted 1 alice PENDING
  job.state 1 alice RUNNING was=PENDING
  node.state n1 ALLOCATED
  job.state 1 alice FAILED was=RUNNING exit=3:0
  node.state n1 IDLE
  job.submitted 2_* bob PENDING tasks=3
  job.updated 2_* bob PENDING tasks=3
  job.state 2_2 bob CANCELLED was=PENDING
  job.updated 2_* bob PENDING tasks=2
  node.state n2 IDLE+DRAIN reason=fan "B"

A reader that was there all along has had the same.

  $ eventually 'grep CANCELLED live'; jq -c 'del(.id, .time, .user_id)' live
  {"kind":"ready"}
  {"kind":"job.state","job_id":1,"array_job_id":0,"array_task_id":null,"tasks":1,"het_job_id":0,"user":"alice","account":"","partition":"main","state":"RUNNING","previous_state":"PENDING","reason":"None","exit_code":0,"signal":0}
  {"kind":"job.state","job_id":1,"array_job_id":0,"array_task_id":null,"tasks":1,"het_job_id":0,"user":"alice","account":"","partition":"main","state":"FAILED","previous_state":"RUNNING","reason":"NonZeroExitCode","exit_code":3,"signal":0}
  {"kind":"job.state","job_id":3,"array_job_id":2,"array_task_id":2,"tasks":1,"het_job_id":0,"user":"bob","account":"","partition":"main","state":"CANCELLED","previous_state":"PENDING","reason":"None","exit_code":0,"signal":0}
  $ since "$(jq -r 'select(.state == "FAILED").id' live)" '-k job.state'
  job.state 2_2 bob CANCELLED was=PENDING

Filters.

  $ since $start '--user alice --kind job.submitted,node'
  job.submitted 1 alice PENDING
  $ since $start '--me -k job.submitted' as bob
  job.submitted 2_* bob PENDING tasks=3
  $ since $start '-j 2_1,1 -k job.state -k job.submitted' | cut -d' ' -f1,2 | xargs
  job.submitted 1 job.state 1 job.state 1 job.submitted 2_*
  $ since $start '-w n[2-5]'
  node.state n2 IDLE+DRAIN reason=fan "B"
  $ sluice events --kind jobs
  sluice: error: 'jobs' is none of the kinds job.submitted, job.state, job.updated, job.forgotten, node.state, cluster.changed, reservations.changed
  [1]
  $ sluice events --after 12
  sluice: error: '12' is not the id of an event
  [1]
  $ sluice events -j 1.0
  sluice: error: 1.0 is a step; name its job
  [1]
  $ sluice events -j "$(seq -s, 257)"
  sluice: error: *a stream follows at most 256 jobs or users* (glob)
  [1]

It ends with its pipe, without waiting for an event.

  $ timeout 10 sluice events | head -1 | cut -d' ' -f3; echo "${PIPESTATUS[0]}"
  ready
  0

Reservations, nodes that go away, the configuration, and jobs that leave the queue.

  $ mark=$(now)
  $ scontrol -Q create reservation reservationname=r start=now duration=10 nodes=n1 users=root >/dev/null
  $ scontrol delete reservation r
  $ cluster kill n1; eventually 'sinfo -n n1 -o %T | grep -F "*"'
  $ since $mark
  reservations.changed
  node.state n1 IDLE+RESERVED
  reservations.changed
  node.state n1 IDLE
  node.state n1 IDLE+NOT_RESPONDING
  $ mark=$(now); as carol timeout 60 sluice events -k job | sed -u 2q >carols & eventually 'grep ready carols'
  $ printf 'MinJobAge=1\nPrivateData=jobs,nodes\n' >>$SLURM_CONF; scontrol reconfigure
  $ eventually '[[ $(since $mark | wc -l) == 3 ]]'; since $mark
  cluster.changed
  job.forgotten 1 alice FAILED exit=3:0
  job.forgotten 2_2 bob CANCELLED

PrivateData hides others' jobs and the nodes, also of the time before it was set.

  $ since $start '' as alice | grep -v changed
  job.submitted 1 alice PENDING
  job.state 1 alice RUNNING was=PENDING
  job.state 1 alice FAILED was=RUNNING exit=3:0
  job.forgotten 1 alice FAILED exit=3:0
  $ since $start '-u bob' as carol | wc -l
  0
  $ as carol sbatch -Q --hold --wrap true; eventually 'grep carol carols'; cut -d' ' -f3,5 carols
  ready
  job.submitted carol
  $ sed -i 's/PrivateData=jobs,nodes/PrivateData=events/' $SLURM_CONF; scontrol reconfigure
  $ since $start '-k node,job.submitted' as carol | cut -d' ' -f1,2
  job.submitted 1
  job.submitted 2_*
  job.submitted 4

After a restart a reader is told that it may have missed something, and goes on.

  $ cluster kill controller; cluster start controller
  $ eventually 'grep reset live'; as bob scancel 2; eventually '[[ $(wc -l <live) == 6 ]]'
  $ tail -2 live | jq -c '[.kind, .reason, .job_id, .tasks]'
  ["reset","controller_restarted",null,null]
  ["job.state","None",2,2]
  $ kill $reader
  $ since $start
  reset controller_restarted
