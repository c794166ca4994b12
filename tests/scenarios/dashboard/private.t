Under PrivateData the dashboard's routes hide what the commands hide.

  $ source "$SCENARIO_DIR/helpers.sh"
  $ cluster_up <<EOF
  > PrivateData=jobs,usage,reservations
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ { sacctmgr -i add account physics; sacctmgr -i add user alice,bob Account=physics; } >/dev/null
  $ as alice sbatch -Q -J secret -t 60 --wrap 'echo hello; sleep 600'; eventually 'grep hello slurm-1.out'
  $ scontrol create reservation ReservationName=later Start=now+5hours Duration=60 Users=alice Nodes=n1 >/dev/null
  $ each queue '.rows[]?[3], (.end | values)'
  stranger: 401
  bob: "whole"
  alice: "secret" "whole"
  root: "secret" "whole"
  $ for path in jobs/1 jobs/1/steps jobs/1/output; do each $path '.errors | length' | xargs; done
  stranger: 401 bob: 404 alice: 0 root: 0
  stranger: 401 bob: 404 alice: 0 root: 0
  stranger: 401 bob: 404 alice: 0 root: 0
  $ each plan '[.jobs[].job.name, .reservations[].name]'
  stranger: 401
  bob: []
  alice: ["secret","later"]
  root: ["secret","later"]
  $ eventually 'get root usage .series | grep physics'; each 'usage?by_user=true' '[.series[].name]'
  stranger: 401
  bob: []
  alice: ["alice"]
  root: ["alice"]
  $ each waits '.started | add' | xargs
  stranger: 401 bob: 0 alice: 1 root: 1
  $ each shares '[.shares[].user]'
  stranger: 401
  bob: ["bob"]
  alice: ["alice"]
  root: ["","root","","alice","bob"]

  $ sed -i 's/^PrivateData=.*/PrivateData=nodes/' ../slurm.conf; scontrol reconfigure
  $ for path in nodes plan; do each $path '.nodes | length' | xargs; done
  stranger: 401 bob: 403 alice: 403 root: 1
  stranger: 401 bob: 403 alice: 403 root: 1
