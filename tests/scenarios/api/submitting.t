A job description over REST means what the same options mean to sbatch.

  $ . "$SCENARIO_DIR/rest.sh"
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=4000 Features=ib Gres=gpu:2
  > GresTypes=gpu
  > PartitionName=main Nodes=ALL Default=YES OverSubscribe=YES
  > DefMemPerCPU=100
  > Licenses=cad:5
  > EOF
  $ shown() { scontrol show job $1 | grep -vE 'JobId=|Time=|Command=|SubmitLine|AllocNode|Std(Out|Err)='; }
  $ like() { id=$(submit alice "$1") && diff <(shown $id) <(shown $(as alice sbatch --parsable -H -J sbatch "${@:2}" --wrap true)); }
  $ like 'nodes: "2-3", tasks: 6, cpus_per_task: 2, comment: "x", constraints: "ib", licenses: "cad:2", nice: 7' \
  >   -N2-3 -n6 -c2 --comment=x -C ib -L cad:2 --nice=7
  $ like 'minimum_nodes: 1, maximum_nodes: 2, excluded_nodes: ["n1"], required_nodes: "n2", requeue: false' -N1-2 -x n1 -w n2 --no-requeue
  $ like 'tres_per_job: "gres/gpu=2", cpus_per_tres: "gres/gpu:2", memory_per_tres: "gres/gpu:300"' -G2 --cpus-per-gpu=2 --mem-per-gpu=300
  $ like 'tres_per_node: "gres/gpu:1", mail_type: ["END", "TIME=90%"], flags: ["SPREAD_JOB"]' \
  >   --gres=gpu:1 --mail-type=END,TIME_LIMIT_90 --spread-job
  $ like 'minimum_cpus: 3, tasks_per_node: 0, reboot: false, container: "", account: null' -n3
  $ like 'minimum_cpus: 4, tasks: 1' -n1 -c4; like 'minimum_cpus: 2, tasks: 0, nodes: "1", minimum_nodes: 1' -n2 -N1
  $ like 'minimum_cpus: 1, tasks: 2, distribution: "cyclic", distribution_plane_size: 0' -n2 -m cyclic

W3: memory is a number or an object. W8: a job may share its nodes, or refuse to.

  $ like 'memory_per_node: 600' --mem=600; like 'memory_per_node: {set: true, infinite: false, number: 600}' --mem=600
  $ like 'memory_per_cpu: "250", memory_per_node: {set: false, number: 0}' --mem-per-cpu=250
  $ like 'shared: ["oversubscribe"]' -s; like 'oversubscribe: true' -s; like 'shared: ["none"]' --exclusive
  $ squeue -h -j $(submit alice 'hold: false, time_limit: 90, begin_time: "2040-01-01T08:00:00"') -o '%l %S'
  1:30:00 2040-01-01T08:00:00

The script gets its arguments, its environment and its limits, and bytes that are not UTF-8 stay as they are.

  $ id=$(submit alice 'hold: false, script: "#!/bin/bash\necho \"$1|$2|$A|${HOME-none}\"; ulimit -Sn", argv: ["x", "a b", "c,d"],
  >   rlimits: {nofile: 321}, standard_output: "ran"'); wait_state $id COMPLETED; cat ran
  a b|c,d|1|none
  321
  $ printf '\xef\xbb\xbf{"job": %s}\r\n' "$(job 'name: "cafX"')" | sed 's/cafX/caf\xe9/' >latin; api alice POST job/submit @latin
  200
  $ squeue -h -j $(jq .job_id reply) -o %j | od -An -c
     c   a   f 351  \n
  $ printf 'job:\n  name: from-yaml\n  tasks: 2\n  comment: ~\n  hold: true\n  environment: [A=1]\n  current_working_directory: /tmp\n  script: |\n    #!/bin/sh\n    true\n' >yaml
  $ api alice POST job/submit @yaml -H 'Content-Type: application/yaml'; squeue -h -n from-yaml -o '%C %k'
  200
  2 (null)

What would be dropped is refused or named. W2: an environment is required.

  $ before=$(squeue -h | wc -l)
  $ submit alice 'environment: null'; submit alice 'environment: ["A=1", "secret"]'
  400 job lacks environment, which is required
  400 environment[1] is not NAME=value
  $ submit alice 'tasks: "many"'; submit alice 'tasks: -2'; submit alice 'name: "a\u0000b"'; submit alice 'memory_per_node: {nmuber: 5}'
  400 job.tasks must be a whole number
  400 tasks cannot be '-2'
  400 job.name has a NUL character
  400 job.memory_per_node may have only the members set, infinite and number
  $ submit alice 'spank_environment: ["a=b"]'; submit alice 'current_working_directory: "here"'; submit alice 'current_working_directory: null'
  400 spank_environment is not supported by Sluice
  400 current_working_directory must start with /
  400 the job lacks current_working_directory
  $ submit alice 'script: "#!/bin/sh\r\ntrue\r\n"'; submit alice 'user_id: "bob"'
  400 Batch script contains DOS line breaks (\r\n) instead of expected UNIX line breaks (\n).
  403 Invalid user id
  $ submit alice 'tasks: 2, cpus_per_task: 2, maximum_cpus: 3'
  400 maximum_cpus: the job asks for more
  $ echo $(($(squeue -h | wc -l) - before))
  0
  $ submit alice 'time_limt: 5, script: "#!/bin/sh\n#SBATCH -n4\ntrue"' >/dev/null; jq -r '.warnings[].description' reply
  job.time_limt is unknown, and was ignored
  the script's #SBATCH lines are not read; give those options as members of the job

W10: a heterogeneous job is a list, and is refused whole.

  $ api alice POST job/submit "{\"jobs\": [$(job 'name: "het", tasks: 1'), $(job 'tasks: 3')]}"; squeue -h -n het -o '%i %C' | cut -d+ -f2 | sort
  200
  0 1
  1 3
  $ api alice POST job/submit "{\"jobs\": [$(job 'name: "half"'), $(job 'partition: "none"')]}" | cut -c1-3; squeue -h -n half
  400

An idempotency key makes one job, also across a restart. Keys are each user's own.

  $ keyed() { submit $1 "name: \"$2\"" -H 'Idempotency-Key: order-17'; }
  $ first=$(keyed alice once); cluster kill controller; cluster start controller
  $ [[ $(keyed alice once) == $first ]] && keyed bob once >/dev/null; squeue -h -n once -o %u | sort
  alice
  bob
  $ keyed alice other | sed "s/ $first,/ ID,/"
  422 that Idempotency-Key made job ID, from another body

An allocation needs no command to hold it while it waits.

  $ as bob sbatch -J full -N3 --exclusive --wrap 'sleep 600' >/dev/null; eventually 'squeue -h -n full -t R | grep .'
  $ api alice POST job/allocate '{"job": {"name": "mine", "time_limit": 5, "script": "x"}}'; id=$(jq .job_id reply)
  200
  $ jq -r '.warnings[].description' reply
  an allocation runs no script, so script was ignored
  $ sleep 0.5; squeue -h -j $id -o %T; scancel -n full; wait_state $id RUNNING; as alice srun --jobid=$id echo inside
  PENDING
  inside

A job that is meant for another cluster does not run on this one.

  $ submit alice 'clusters: "far,away"'; submit alice 'clusters: "far,test"' | tr -s 0-9 N
  400 clusters may name only this cluster, test
  N
