# shellcheck shell=bash
# Further clusters on this host. Each has its own authority, store and node, under $CLUSTER_DIR/clusters.

folder_of() { echo "$CLUSTER_DIR/clusters/$1"; }

# another NAME [LINE...]: start a cluster with one node of one CPU, and those lines in its slurm.conf.
another() {
  mkdir -p "$(folder_of "$1")"
  printf '%s\n' "ClusterName=$1" "NodeName=${1}1 CPUs=1 RealMemory=100" "PartitionName=of_$1 Nodes=ALL Default=YES" \
    DefMemPerCPU=10 "${@:2}" >"$(folder_of "$1")/slurm.conf"
  env -u SLURM_CONF -u SLUICE_SOCKET "$LAUNCHER" up "$(folder_of "$1")"
}

# at NAME COMMAND...: on that cluster's host.
at() { SLURM_CONF=$(folder_of "$1")/slurm.conf "${@:2}"; }

# controller kill|start NAME
controller() { "$LAUNCHER" "$1" "$(folder_of "$2")" controller; }

address() { sluice clusters | awk '$2 == "self" { sub(/.*:/, "127.0.0.1:", $6); print $6 }'; }
links() { sluice clusters | awk 'NR > 1 { print $1, $2, $3, $5 }'; }
all_up() { eventually "! ${*} sluice clusters | grep -w down"; }

# link NAME [OPTION...]: that cluster joins the scenario's own, with a token that has those options.
link() { at "$1" sluice clusters join "$(address)" "$(sluice clusters token -q "${@:2}")"; }

end_all() {
  local folder
  for folder in "$CLUSTER_DIR"/clusters/*/; do "$LAUNCHER" down "$folder"; done
}
trap end_all EXIT
