The dashboard's routes tell each caller what the commands would.

  $ source "$SCENARIO_DIR/helpers.sh"
  $ printf 'SwitchName=left Nodes=n1\nSwitchName=right Nodes=n2\nSwitchName=top Switches=left,right\n' >"$CLUSTER_DIR/topology.conf"
  $ cluster_up <<EOF
  > TopologyPlugin=topology/tree
  > GresTypes=gpu
  > NodeName=n1 CPUs=2 RealMemory=1000 Gres=gpu:a100:3,gpu:t4:1
  > NodeName=n2 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ { sacctmgr -i add account physics; sacctmgr -i add user alice,bob Account=physics; sacctmgr -i add coordinator Account=physics Names=bob; } >/dev/null
  $ as alice sbatch -Q -J first -t 60 --gres=gpu:a100:2 --wrap 'echo hello; srun -J inner sleep 600'; eventually 'squeue -hs | grep inner'
  $ as alice sbatch -Q -J second -t 60 -n2 --gpus=3 --wrap true
  $ scontrol create reservation ReservationName=later Start=now+5hours Duration=60 Users=root Nodes=n2 >/dev/null

  $ each session '[.user, .admin, .operator, .coordinator, .cluster]'
  stranger: 401
  bob: ["bob",false,false,true,"test"]
  alice: ["alice",false,false,false,"test"]
  root: ["root",true,true,false,"test"]

The queue comes as lines.

  $ each queue '.rows[]?[3]'
  stranger: 401
  bob: "first" "second"
  alice: "first" "second"
  root: "first" "second"
  $ get alice 'queue?limit=1' '(.columns // .rows[0] | values | .[13:17]), (.end | values)'
  ["cpus","gpus","node_count","nodes"]
  [1,2,1,"n1"]
  "cut_short"
  $ for query in job_ids=2,9 job_ids=9 states=R node=n1 mine=true; do get bob "queue?$query" '.rows[]?[0], (.end | values)' | xargs; done
  2 whole
  whole
  1 whole
  1 whole
  whole

All may ask about a job. Only its owner and administrators get its output, or reach its node for running steps' usage.

  $ each jobs/2 '[.job.state, .job.gpus, (.explanation | test("should start"))]'
  stranger: 401
  bob: ["PENDING",3,true]
  alice: ["PENDING",3,true]
  root: ["PENDING",3,true]
  $ each jobs/1/steps '[.steps[].name, .measured, .memory_bytes > 0]'
  stranger: 401
  bob: ["batch","inner",false,false]
  alice: ["batch","inner",true,true]
  root: ["batch","inner",true,true]
  $ each jobs/1/output '[.text, .next_offset, .ended]'
  stranger: 401
  bob: 403
  alice: ["hello\n",6,false]
  root: ["hello\n",6,false]

Nodes, the plan and the charts.

  $ each nodes '.nodes[] | [.name, .unit, .gpus, .allocated_gpus]'
  stranger: 401
  bob: ["n1","left",4,2] ["n2","right",0,0]
  alice: ["n1","left",4,2] ["n2","right",0,0]
  root: ["n1","left",4,2] ["n2","right",0,0]
  $ each plan '(.jobs[] | [.job.name, .ranges]), (.reservations[] | [.name, .ranges]), .jobs[0].job.end_time == .jobs[1].job.start_time'
  stranger: 401
  bob: ["first",[0,0]] ["second",[0,0]] ["later",[1,1]] true
  alice: ["first",[0,0]] ["second",[0,0]] ["later",[1,1]] true
  root: ["first",[0,0]] ["second",[0,0]] ["later",[1,1]] true
  $ eventually 'get root usage .series | grep physics'; each usage '[.series[].name, (.times | length)]'
  stranger: 401
  bob: ["physics",25]
  alice: ["physics",25]
  root: ["physics",25]
  $ each waits '.started | add'
  stranger: 401
  bob: 1
  alice: 1
  root: 1
  $ each shares '.shares[] | select(.user != "" and .account == "physics") | [.user, .shares]'
  stranger: 401
  bob: ["alice",0.5] ["bob",0.5]
  alice: ["alice",0.5] ["bob",0.5]
  root: ["alice",0.5] ["bob",0.5]

Bad questions are refused.

  $ for path in jobs/9 jobs/9/steps jobs/9/output jobs/x jobs/1.0 jobs/2/output queue?states=x queue?job_ids=x usage?resource=x \
  >   usage?step=0 waits?since=0 waits?since=9223372036854775807; do get alice $path; done | xargs
  404 404 404 400 400 409 400 400 400 400 400 400
