squeue and scontrol show jobs as JSON.

  $ cluster_up <<EOF
  > NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ squeue --json | jq -c '[.jobs, .errors, .warnings, .meta.command, .meta.plugin.data_parser, .meta.client.user]'
  [[],[],[],["squeue","--json"],"data_parser/v0.0.45","root"]
  $ as alice sbatch -Q -J $'a "b"\n\xff' -w n1 -n3 --mem=600 -t 20 --wrap 'sleep 600'; wait_state 1 RUNNING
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

The allocation is there, core by core.

  $ scontrol --json show job 1 | jq -c '.jobs[].job_resources | .select_type, (.nodes.allocation[] | [.name, .cpus.count, .memory.allocated, [.sockets[].cores[].status[0][:1]]])'
  ["CR_CORE_MEMORY"]
  ["n1",3,600,["A","A","A","U"]]
  $ scancel -s KILL -b 1; wait_state 1 FAILED; scontrol show job 1 --json | jq -c '.jobs[].exit_code | [.status, .signal.name]'
  [["SIGNALED"],"KILL"]

What has no JSON is refused.

  $ squeue --json=v0.0.1; squeue --json -s; scontrol --json show nodes; scontrol --json hold 2; squeue --json -j 99
  squeue: error: data_parser 'v0.0.1' is not supported; there are v0.0.44, v0.0.45
  squeue: error: --json is not supported with --steps
  scontrol: error: --json is supported only for show job
  scontrol: error: --json is supported only for show job
  slurm_load_jobs error: Invalid job id specified
  [1]
