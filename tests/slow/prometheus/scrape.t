A real Prometheus accepts the metrics, and each query of the dashboard and of the alerts finds its series.

  $ source $SCENARIO_DIR/../../scenarios/monitoring/http.sh; deploy=$SCENARIO_DIR/../../../deploy
  $ PATH=$PATH:$SCENARIO_DIR/../../../build/prometheus/usr/bin
  $ echo "NodeName=n1 Name=gpu File=/dev/null" >$CLUSTER_DIR/gres.conf
  $ cluster_up <<EOF
  > GresTypes=gpu
  > NodeName=n1 CPUs=4 RealMemory=1000 Gres=gpu:1
  > NodeName=n2 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ as alice sbatch -Q --gpus 1 -A $'a"\\\xff' --wrap 'sleep 600'; wait_state 1 RUNNING
  $ outage() { scontrol update nodename=n2 state=resume 2>/dev/null; scontrol update nodename=n2 state=down reason=$'"fan"\n\\'; }
  $ outage; outage
  $ for path in '' /jobs /nodes /partitions /scheduler /jobs-users-accts /running-jobs; do
  >   get alice metrics$path; promtool check metrics <reply
  > done | uniq
  200
  $ promtool test rules $SCENARIO_DIR/alerts_test.yml | grep -o SUCCESS
  SUCCESS

The shipped configuration, with this cluster's port and a quicker pace.

  $ cp $deploy/prometheus/alerts.yml .
  $ sed "s|127.0.0.1:6820|${SLURM_REST_URL#http://}|; s/30s/500ms/" $deploy/prometheus/prometheus.yml >prometheus.yml
  $ port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
  $ timeout 120 prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:$port >log 2>&1 &
  $ server=$!
  $ ask() { curl -s --noproxy '*' 127.0.0.1:$port/api/v1/"$@"; }
  $ found() { ask query --data-urlencode "query=$1" | jq '.data.result | length > 0' | grep -q true; }
  $ eventually 'found "up == 1"'; outage; eventually 'found "changes(slurm_node_fails_total[1m]) > 0"'
  $ eventually 'found "rate(slurm_node_gpu_seconds_total{state=\"allocated\"}[1m]) > 0"'
  $ jq -r '.panels[].targets[]?.expr' $deploy/grafana/sluice.json | sed 's/\$job/sluice/g; s/\$partition/.*/g; s/\$__[a-z_]*/1m/g' >queries
  $ while read -r query; do found "$query" || echo "nothing for $query"; done <queries; (($(wc -l <queries) > 30))
  $ for name in $(grep -oE '\b(slurm|sluice|process)_\w+' alerts.yml | sort -u); do found $name || echo "no $name"; done
  $ ask rules | jq -r '.data.groups[].rules[] | select(.health != "ok" or .state != "inactive").name'
  SluiceNodeDown
  SluicePartitionDegraded
  $ kill $server; wait $server || true
