The routes of /slurm that read: filters, paging and update_time.

  $ cluster_up <<EOF
  > NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=1000 Gres=scratch:10
  > NodeName=n10 CPUs=1 Features=old
  > NodeName=later CPUs=1 State=FUTURE
  > PartitionName=main Nodes=n[1-2] Default=YES
  > PartitionName=spare Nodes=n10 Hidden=YES
  > DefMemPerCPU=1
  > GresTypes=scratch
  > EOF
  $ token=$(as carol scontrol token | cut -d= -f2)
  $ get() { curl -gs --noproxy '*' -o reply -w '%{http_code} ' -H "Authorization: Bearer $token" "$SLURM_REST_URL/slurm/v0.0.45/$1"; jq -c "$2" reply; }
  $ as alice sbatch -Q -J solve -w n2 -n3 --mem=600 --gres=scratch:2 --wrap 'sleep 600'; wait_state 1 RUNNING
  $ as bob sbatch -Q -H -a 1-9:2 --wrap true
  $ as bob sbatch -Q -H -p spare -A optics --wrap true
  $ as alice sbatch -Q -H -n1 : -n2 --wrap true

  $ for query in '' user=bob 'user=bob&user=alice&state=R' partition=spare account=optics name=solve node=n[1-2] job_id=3,99 job_id=99 state=CF flags=DETAIL; do
  >   get "jobs/?$query" '[.jobs[].job_id]'
  > done
  200 [1,2,3,4,5]
  200 [2,3]
  200 [1]
  200 [3]
  200 [3]
  200 [1]
  200 [1]
  200 [3]
  200 []
  200 []
  200 [1,2,4,5]
  $ for job in 2 2_3 2_[3-7] 4 4+1; do get job/$job '[.jobs[] | [.job_id, .array_task_string, .array_task_id.number, .het_job_offset.number]]'; done
  200 [[2,"1,3,5,7,9",0,0]]
  200 [[2,"",3,0]]
  200 [[2,"3,5,7",0,0]]
  200 [[4,"",0,0],[5,"",0,1]]
  200 [[5,"",0,1]]
  $ for query in '' flags=ALL,FUTURE state=mix partition=main feature=old 'name=n[2,7]'; do get "nodes?$query" '[.nodes[].name]'; done
  200 ["n1","n2","n10"]
  200 ["later","n1","n2","n10"]
  200 ["n2"]
  200 ["n1","n2"]
  200 ["n10"]
  200 ["n2"]
  $ get resources/1 '.nodes[] | del(.channel)'
  200 {"node":"n2","sockets_per_node":2,"cores_per_socket":2,"mem_alloc":600,"core_bitmap":"0-2","gres":[{"name":"scratch","type":"","count":2,"index":""}]}
  $ get 'shares?users=root' '[.shares.shares[] | select(.type == ["USER"]).name]'
  200 ["root"]

Pages follow each other without a gap, also inside an array, and the last has no cursor.

  $ pages() {
  >   local cursor=
  >   while get "$1&cursor=$cursor" "$2"; cursor=$(jq -r '.next_cursor // empty' reply); [[ $cursor ]]; do :; done
  > }
  $ pages 'jobs?limit=2' '[.jobs[].job_id]'; pages 'jobs?limit=2&user=bob' '[.jobs[].job_id]'
  200 [1,2]
  200 [3,4]
  200 [5]
  200 [2,3]
  $ pages 'jobs/state?limit=4' '[.jobs[].job_id]'; pages 'nodes?limit=2' '[.nodes[].name]'
  200 ["1","2_1","2_3","2_5"]
  200 ["2_7","2_9","3","4+0"]
  200 ["4+1"]
  200 ["n1","n2"]
  200 ["n10"]

update_time spares a listing until something changes.

  $ unchanged() { get jobs . >/dev/null; since=$(jq .last_update.number reply); [[ $(get "jobs?update_time=$since" .jobs) == '200 []' ]]; }
  $ eventually unchanged; jq -c --argjson since $since '[.last_update.number == $since, .warnings[].source]' reply
  [true,"update_time"]
  $ scancel 3; get "jobs?update_time=$since" '[.jobs[].job_state[0][:1]]'
  200 ["R","P","C","P","P"]

What does not exist is 404 (W4), and what is wrong is named.

  $ for path in job/99 job/2_4 node/n7 partition/none reservation/none resources/2 job/x 'jobs?limit=0' 'jobs?cursor=zz' 'jobs?cursor=6e31' 'nodes?state=tired' 'partitions?flags=MOST'; do
  >   get "$path" '.errors[] | [.error_number, .description]'
  > done
  404 [2017,"Unable to query JobId=99"]
  404 [2017,"Unable to query JobId=2_4"]
  404 [2018,"Node n7 not found"]
  404 [2000,"Partition none not found"]
  404 [2053,"Reservation none not found"]
  409 [2085,"Job is not running"]
  400 [*,"'x' is not a job id"] (glob)
  400 [*,"limit must be at least 1"] (glob)
  400 [*,"cursor is not a next_cursor that this listing gave"] (glob)
  400 [*,"cursor is not a next_cursor that this listing gave"] (glob)
  400 [*,"state has 'tired', which is no node's"] (glob)
  400 [*,"flags has 'MOST', which is none of ALL,DETAIL,MIXED,LOCAL,SIBLING,FEDERATION,FUTURE"] (glob)
