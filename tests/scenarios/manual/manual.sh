# shellcheck shell=bash
# For the scenarios that follow the manual's pages. tests/tools/manual.py says how a page's blocks are read.

ROOT=$(realpath "$SCENARIO_DIR/../../..")
export SITE=$CLUSTER_DIR/site

# follow PAGE ['TEXT']: runs its commands, or only the blocks that have TEXT.
follow() { python3 -B "$ROOT/tests/tools/manual.py" follow "$@"; }

# follow_as USER PAGE ['TEXT']: from a copy, since the user may be unable to enter the checkout.
follow_as() {
  (cd "$ROOT" && cp --parents README.md CONTRIBUTING.md docs/*.md tests/tools/manual.py "$CLUSTER_DIR")
  as "$1" python3 "$CLUSTER_DIR/tests/tools/manual.py" follow "${@:2}"
}

# files_of PAGE: adds its sample files to the cluster's, and puts them in force.
files_of() {
  python3 -B "$ROOT/tests/tools/manual.py" files "$1" "$CLUSTER_DIR"
  chmod -f 755 "$CLUSTER_DIR"/*.sh
  chmod -f 600 "$CLUSTER_DIR/slurmdbd.conf"
  scontrol reconfigure
}

# fresh_cluster [LINE...]: in place of the last one, with those lines in its slurm.conf, and a job.sh that stays running.
fresh_cluster() {
  local lines=("$@")
  [[ $* == *NodeName=* ]] || lines+=('NodeName=n[1-2] CPUs=4 RealMemory=8000')
  cd "$CLUSTER_DIR" && "$LAUNCHER" down . || return
  rm -rf run area site ./*.{conf,yaml,lua,cfg,sh}
  cluster_up < <(printf '%s\n' DefMemPerCPU=100 KillWait=1 "${lines[@]}" 'PartitionName=main Nodes=ALL Default=YES')
  program job.sh 'sleep 300'
}

# program PATH COMMAND
program() { printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "$1"; }

physicists() { sacctmgr -iQ add account physics && sacctmgr -iQ add user alice,bob Account=physics; }
