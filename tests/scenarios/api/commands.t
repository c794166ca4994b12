squeue, sinfo, scontrol and sshare print JSON and YAML.

  $ cluster_up <<EOF
  > NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=1000 Gres=scratch:10
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=spare Nodes=n2 Hidden=YES OverSubscribe=FORCE:2 DefMemPerCPU=50 PriorityTier=2
  > DefMemPerCPU=100
  > GresTypes=scratch
  > Licenses=cad:5
  > EOF
  $ squeue --json | jq -c '[.jobs, .errors, .warnings, .meta.command, .meta.plugin.data_parser, .meta.client.user]'
  [[],[],[],["squeue","--json"],"data_parser/v0.0.45","root"]
  $ as alice sbatch -Q -J $'a "b"\n\xff' -w n1 -n3 --mem=600 -t 20 --gres=scratch:2 --comment=no --wrap 'srun -n2 sleep 600'
  $ eventually 'squeue -hs | grep -F 1.0'
  $ as bob sbatch -Q -a 1-9%2 -H --mail-type=END,TIME_LIMIT_80 --wrap true
  $ squeue --json | jq -ac '.jobs[] | [.job_id, .name, .job_state, .state_reason, .array_task_string, .mail_type, .time_limit]'
  [1,"a \"b\"\n\ufffd",["RUNNING"],"None","",[],{"set":true,"infinite":false,"number":20}]
  [2,"wrap",["PENDING"],"JobHeldUser","1-9%2",["END","TIME=80%"],{"set":false,"infinite":true,"number":0}]

Filters apply, and another user's --wrap stays secret.

  $ squeue --json -u bob | jq -c '[.jobs[].job_id]'; squeue --json=v0.0.44 -t R | jq -c '.jobs[] | [.job_id, .power]'
  [2]
  [1,{"flags":[]}]
  $ as carol squeue --json -j 2 | jq -r '.jobs[].submit_line'
  sbatch -Q -a 1-9%2 -H --mail-type=END,TIME_LIMIT_80 ...

The allocation is there, core by core, in YAML too (K6).

  $ scontrol --json show job 1 | jq -c '.jobs[].job_resources | .select_type, (.nodes.allocation[] | [.name, .cpus.count, .memory.allocated, [.sockets[].cores[].status[0][:1]]])'
  ["CR_CORE_MEMORY"]
  ["n1",3,600,["A","A","A","U"]]
  $ from_yaml() { /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)'; }
  $ squeue --yaml -j 1 | from_yaml | jq -c '.jobs[] | [.gres_detail, .job_resources.cpus, .comment]'
  [["scratch:2"],3,"no"]
  $ sinfo --yaml -n n1 -p main | from_yaml | jq -c '.sinfo[] | [.gres.used, .cpus.allocated]'
  ["scratch:2",3]

YAML says what JSON says, in either style, whatever the text.

  $ scontrol update NodeName=n2 Comment=$'1.0 ~ #: \x7f\xc2\x85\xe2\x80\xa8\xef\xbf\xbe\xf0\x9f\x98\x80\xc0' Extra=null
  $ steady() { jq -c 'del(.meta.command, .last_update, .last_backfill, .nodes[]?.cpu_load, .nodes[]?.free_mem)'; }
  $ for style in pretty compact; do for what in job node partition; do
  >   cmp <(SLURM_JSON=$style scontrol --json show $what | steady) <(SLURM_YAML=$style scontrol --yaml show $what | from_yaml | steady)
  > done; done
  $ SLURM_JSON=compact squeue --json | wc -l; squeue --json | head -4
  1
  {
    "jobs": [
      {
        "account": "",

Names, order and types are Slurm's.

  $ scontrol create reservation ReservationName=course StartTime=2040-01-01 Duration=9 Nodes=n2 CoreCnt=1 Users=bob Flags=DAILY,PURGE_COMP=2
  Reservation created: course
  $ like() { "${@:2}" | "$SCENARIO_DIR/like-slurm" $1; }
  $ for v in 44 45; do
  >   like $v/jobs squeue --json=v0.0.$v; like $v/jobs-state squeue --only-job-state --json=v0.0.$v
  >   for what in jobs nodes partitions reservations licenses; do like $v/$what scontrol --json=v0.0.$v show $what; done
  >   like $v/ping scontrol --json=v0.0.$v ping; like $v/shares sshare -a --json=v0.0.$v
  > done
  $ like 45/steps scontrol --json show steps; like 45/steps squeue --json -s; like 45/sinfo sinfo --json; like 45/reservations sinfo -T --json

Each command's filters apply.

  $ squeue --json --only-job-state -j 2_[3-4],1 | jq -c .jobs
  [{"job_id":"1","state":["RUNNING"]},{"job_id":"2_3","state":["PENDING"]},{"job_id":"2_4","state":["PENDING"]}]
  $ for steps in 1 1.batch 99; do squeue --json -s $steps | jq -c '[.steps[].id]'; done
  ["1.batch","1.0"]
  ["1.batch"]
  []
  $ sinfo --json -t idle -p spare | jq -c '.sinfo[] | .nodes.nodes, (.partition | [.flags, .partition, .defaults.partition_memory_per_cpu.number])'
  ["n2"]
  [["HIDDEN"],{"exclusive":"NO","oversubscribe":"FORCE:2","state":["UP"]},50]
  $ as bob scontrol --json show partition | jq -c '[.partitions[].name]'
  ["main"]
  $ scontrol --json show res course | jq -c '.reservations[] | [.flags, .core_specializations, .purge_completed.time.number]'
  [["DAILY","SPEC_NODES","PURGE_COMP"],[{"node":"n2","core":"0"}],120]
  $ sacctmgr -i add account optics Fairshare=3 GrpTRESMins=cpu=90 >/dev/null; sacctmgr -i add user carol Account=optics >/dev/null
  $ sshare --json -a -A optics | jq -c '.shares.shares[] | [.name, .type, .shares.number, .tres.group_minutes[0].value.number]'
  ["optics",["ASSOCIATION"],3,90]
  ["carol",["USER"],1,0]
  $ scontrol --json show config | jq -c '.slurm_conf | [.ClusterName, .KillWait, .JobRequeue, .Licenses, .PrivateData, .PreemptMode]'
  ["test",30,true,["cad:5"],[],["DISABLED"]]
  $ scontrol --json listpids 1.0 n1 | jq -c '[.listpids_info[] | [.job_id, .step_id, .global_task_id]] | sort'
  [[1,"0",0],[1,"0",1]]
  $ scontrol --json listjobs n1 | jq -c .listjobs_info; scontrol --json liststeps n1 | jq -c '[.liststeps_info[].step_id]'
  [{"job_id":1}]
  ["1.0","1.batch"]

A job that names two partitions has a priority in each, and one that is killed has its signal.

  $ sbatch -Q -p main,spare -N2 -n8 --wrap true 2>&1; squeue --json -j 3 | jq -c '[.jobs[].priority_by_partition[].partition] | sort'
  ["main","spare"]
  $ scancel -s KILL -b 1; wait_state 1 FAILED; scontrol show job 1 --json | jq -c '.jobs[].exit_code | [.status, .signal.name]'
  [["SIGNALED"],"KILL"]

What has no JSON is refused, and a failure prints no document.

  $ squeue --json=list
  Possible data_parser plugins:
  v0.0.44
  v0.0.45
  $ squeue --json=v0.0.1; SLURM_YAML=neat sinfo --yaml; scontrol --json show topology; scontrol --json hold 2
  squeue: error: data_parser 'v0.0.1' is not supported; there are v0.0.44, v0.0.45
  sinfo: error: SLURM_YAML=neat is neither compact nor pretty
  scontrol: error: topology has no --json or --yaml
  scontrol: error: hold has no --json or --yaml
  [1]
  $ squeue --json -j 99; scontrol --json show job 2_77; scontrol --json show node n9
  slurm_load_jobs error: Invalid job id specified
  slurm_load_jobs error: Invalid job id specified
  slurm_load_node error: Invalid node name specified: Node n9 not found
  [1]

A listing that a restart of the controller cuts is taken up, and has each job once. ping does not wait for it.

  $ seq 1100 | xargs -P2 -I{} sbatch -Q -H --wrap true
  $ ids() { grep -E '^      "job_id"'; }; squeue --json | ids >whole
  $ squeue --json | { head -c 100000; cluster kill controller; scontrol --json ping >ping; cluster start controller >/dev/null; cat; } | ids | cmp - whole
  $ jq -c '.pings[] | [.responding, .primary]' ping
  [false,true]
