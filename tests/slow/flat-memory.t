C6: the controller's memory stays flat over refused submissions, token checks and queries.

  $ . "$SCENARIO_DIR/../scenarios/api/rest.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ submit alice ''
  1
  $ bad=$(job 'partition: "none"'); good="Authorization: Bearer $(token alice)"
  $ many() { curl -s --noproxy '*' "$SLURM_REST_URL/slurm/v0.0.45/$1#[1-5000]" -w '\n%{http_code}\n' "${@:2}" | grep -xE '[0-9]+' | uniq; }
  $ round() {
  >   many job/submit -H "$good" -d "{\"job\": $bad}"; many job/submit -H "$good" -d "{\"jobs\": [$(job ''), $bad]}"
  >   many job/submit -H "$good" -d "{\"job\": $(job 'container_id: "c", partition: "none"')}"
  >   many job/1 -H "$good" -H 'Connection: close'; many ping -H "${good}x"
  >   for _ in {1..1000}; do sbatch -p none --wrap true; sbatch -n1 : -p none --wrap true; squeue -j 1; done >/dev/null 2>&1
  > }
  $ resident() { sleep 2; awk '/^RssAnon/ { print $2 }' /proc/$("$LAUNCHER" pids "$CLUSTER_DIR" controller)/status; }
  $ round | xargs; before=$(resident)
  400 400 400 200 401

A leak of 30 bytes a request would show.

  $ for _ in 1 2 3; do round >/dev/null; done; growth=$(($(resident) - before)); ((growth < 2048)) || echo "grew by $growth KiB"
  $ squeue -h -o %i
  1
