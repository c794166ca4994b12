/slurmdb lists jobs by filter and by page, and changes their records.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=side Nodes=ALL
  > DefMemPerCPU=100
  > AccountingStorageType=accounting_storage/slurmdbd
  > AuthAltTypes=auth/jwt
  > EOF
  $ . $SCENARIO_DIR/slurmdb.sh
  $ old() { for id in $(seq $1 $2); do echo "$id|alice|lab|COMPLETED|$3T10:00:00|$3T10:00:00|$3T11:00:00|cpu=2,node=1|n1"; done; }
  $ { echo 'JobIDRaw|User|Account|State|Submit|Start|End|AllocTRES|NodeList'; old 1001 2500 2020-03-01; } >past
  $ sacctmgr -iQ add account lab; sacctmgr -iQ add user alice,bob account=lab; sluice import -q --dir $CLUSTER_DIR/run past >/dev/null
  $ scontrol create reservation ReservationName=mine Users=alice Nodes=n2 StartTime=now Duration=10 >/dev/null
  $ a=$(as alice sbatch --parsable -W -J first --reservation=mine -o 'out-%j' --wrap 'srun -n1 head -c 2M /dev/zero >/dev/null')
  $ b=$(as bob sbatch --parsable -W -J second -p side --comment=$'caf\xe9 "2"' --wrap 'exit 3')
  [3]
  $ c=$(as bob sbatch --parsable -J waits -a 1-9%2 -H --wrap true)
  $ d=$(as alice sbatch --parsable -J runs --wrap 'sleep 600'); wait_state $d RUNNING

Replies have the shape of Slurm's.

  $ for v in 44 45; do VERSION=v0.0.$v ask root GET jobs >/dev/null; $SCENARIO_DIR/like-slurm $v/db-jobs <reply; done

Without a period, they are today's.

  $ reservation=$(sacctmgr -nP show reservation format=id); sacct -nPX -j $a -o ReservationId | grep -cx $reservation
  1
  $ for query in '' users=bob groups=0 job_name=first partition=side state=running exit_code=3 node=n2 reservation=mine reservation_id=$reservation \
  >   "step=$c" account=lab,x qos=none cluster=other scheduler_unset 'start_time=now%2B1hour&end_time=now%2B2hours&usage_time_as_submit_time'; do get "jobs?$query" '[.jobs[].name]'; done
  ["first","second","runs"]
  ["second"]
  []
  ["first"]
  ["second"]
  ["runs"]
  ["second"]
  ["first"]
  ["first"]
  ["first"]
  ["waits"]
  ["first","second","runs"]
  []
  []
  []
  []
  $ get "job/$c" '.jobs[] | [.array.task, .array.limits.max.running.tasks, .hold, .state, .time.limit.set, .stdout]'
  ["0x3FE",2,true,{"current":["PENDING"],"reason":"JobHeldUser"},false,"slurm-%A_%a.out"]
  $ get "job/$a" '.jobs[] | [.reservation.name, .stdout, .association, (.steps[1].tres.consumed.total[] | .count >= 2097152)]'; jq -r '.jobs[].stdout_expanded' reply | mask
  ["mine","out-%j",{"account":"lab","cluster":"test","partition":"","user":"alice","id":4},true]
  DIR/area/out-2501
  $ db GET job/$b; jq -ac '.jobs[].comment.job' reply
  200
  "caf\ufffd \"2\""
  $ get "jobs?step=$a.0" '[.jobs[].steps[].step.name]'; get "jobs?step=$a&skip_steps" '.jobs[].steps'
  ["head"]
  []
  $ get "job/$d?show_batch_script" '.jobs[].script | contains("sleep 600")'
  true

Times are cut at the period's edges, unless that is turned off.

  $ from=$(date -d 2020-03-01T10:15 +%s); for more in '' disable_truncate_usage_time; do
  >   get "jobs?step=1001&start_time=$from&end_time=2020-03-01T10:45&$more" ".jobs[].time | [.start - $from, .elapsed]"; done
  [0,1800]
  [-900,3600]
  $ get "jobs?step=$d" '.jobs[].time.end > 0'; get "job/$d" '.jobs[].time.end'
  true
  0
  $ get 'associations?account=lab&usage_start=2020-03-01&usage_end=2020-03-02' '.associations[] | [.user, (.accounting[] | select(.TRES.type == "cpu") | .allocated.seconds / 3600)]'
  ["",3000]
  ["alice",3000]
  ["bob"]

A time of 0 is no time.

  $ get 'jobs?start_time=1&end_time=0&skip_steps&users=bob' '[.jobs[].name]'; get 'jobs?start_time=0&skip_steps' '.jobs | length'
  ["second"]
  3

Pages add up to the whole.

  $ all='jobs?start_time=2020-01-01&skip_steps'; get "$all" '.jobs[].job_id' >whole; wc -l <whole
  1503
  $ cursor=; while get "$all&limit=501&cursor=$cursor" '.jobs[].job_id' >>paged; jq '.jobs | length' reply; cursor=$(jq -er .next_cursor reply); do :; done; diff whole paged
  501
  501
  501
  $ for query in limit=0 cursor=zz cursor=3132 state=asleep start_time=soon 'node=n[' association=x show_batch_script; do db GET "jobs?$query"; done
  400 the limit must be at least 1
  400 cursor is not a next_cursor that this listing gave
  400 cursor is not a next_cursor that this listing gave
  400 unrecognized job state value 'asleep'
  400 Invalid time specification: soon
  400 invalid host list 'n[': a [ has no ]
  400 Invalid --associations specification: x
  400 scripts are shown only for jobs that are named by id
  $ db GET job/77; db GET job/x
  404 Invalid job id specified
  400 'x' does not name jobs

Each run of a job has a SLUID of its own.

  $ scontrol requeuehold $d; wait_state $d PENDING; get "jobs?step=$d&show_duplicates" '.jobs | [map(.state.current[]), (map(.sluid) | unique | length), (map(.original_sluid) | unique) == [.[0].sluid]]'
  [["REQUEUED","PENDING"],2,true]
  $ sacct -nPX -j $d -o SLUID; jq -r '.jobs[1].sluid' reply | diff - <(squeue -h -j $d -O Sluid | tr -d ' ')
  s[0-9A-Z]{13} (re)

Records change together, or not at all.

  $ db POST job/$a '{"comment": {"job": "mine", "administrator": "seen"}, "derived_exit_code": {"return_code": 4}, "wckey": "k"}'
  200
  $ db POST jobs "{\"job_id_list\": [\"$a\", \"1001\"], \"job_rec\": {\"extra\": \"both\"}}"; jq '.results | length' reply
  200
  2
  $ db POST jobs "{\"job_id_list\": [\"$a\", \"77\"], \"job_rec\": {\"extra\": \"none\"}}"
  404 job 77 is not on record
  $ for body in '{}' '{"derived_exit_code": {"return_code": 256}}' '{"tres": {"allocated": [{"type": "energy", "count": 1}]}}'; do db POST job/$a "$body"; done
  400 the request changes nothing
  400 derived_exit_code has a number beyond 255
  400 tres.allocated cannot be changed
  $ sacct -nPX -j $a,1001 -o Comment,AdminComment,DerivedExitCode,WCKey,Extra
  ||0:0||both
  mine|seen|4:0|k|both

sacct prints the same document, and knows which QOS there are.

  $ get job/$b 'del(.meta)' | diff - <(sacct --json -j $b | jq -c 'del(.meta)'); sacct --yaml -j $b | grep -c '^ *job_id: '
  3
  $ sacct -q nosuch
  sacct: error: Unknown qos 'nosuch'
  [1]
