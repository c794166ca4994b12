# shellcheck shell=bash
# What cases use, beside tests/harness/lib.sh.
# shellcheck disable=SC2016 # Conditions are expanded later.

# soon 'CONDITION': as eventually, but quicker, since a run waits thousands of times.
soon() {
  local deadline=$((SECONDS + 30))
  until eval "$1" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "never held: $1"; return 1; }
    sleep 0.05
  done
}

# submit VARIABLE COMMAND...: runs sbatch or salloc, and keeps the job's id in VARIABLE.
submit() {
  local said status
  said=$("${@:2}" 2>&1)
  status=$?
  printf '%s\n' "$said" >&2
  ((status == 0)) || return $status
  [[ $said =~ 71[0-9]{5} ]] || return 99
  printf -v "$1" %s "${BASH_REMATCH[0]}"
  echo "${!1}" >>"$CLUSTER_DIR/ids"
  echo "$1=${!1}" >>"$CLUSTER_DIR/variables"
}

# script DIRECTIVES...: writes job.sh, which does nothing.
script() { { echo '#!/bin/sh'; for line; do echo "#SBATCH $line"; done; echo true; } >job.sh; }

queue_is_empty() { local jobs; jobs=$(squeue -h -o %i "$@") && [[ -z $jobs ]]; }

# ended JOBS: until they have left the queue.
ended() { soon "queue_is_empty -j $1"; }

# Slurm writes a job's end first, under the name "allocation", and the rest some seconds later.
is_recorded() {
  [[ $(sacct -a -n -P -j "$1" -o End | sort -u | tail -1) == 2* ]] &&
    [[ $(sacct -a -n -P -X -j "$1" -o JobName | sort) == $(squeue -h -t all -j "$1" -o %j | sort) ]]
}

# recorded JOBS: until accounting has all of them and of their steps.
recorded() { ended "$1" && eventually "is_recorded $1" 20; }

clear_queue() {
  local jobs
  jobs=$(squeue -h -o %F | sort -u)
  # shellcheck disable=SC2086
  [[ -z $jobs ]] || { scancel $jobs; soon queue_is_empty; }
  find "$CLUSTER_DIR/area" -mindepth 1 -delete
  : >"$CLUSTER_DIR/ids"
  : >"$CLUSTER_DIR/variables"
}

add_accounts() {
  sacctmgr -i add qos high Priority=100 &&
    sacctmgr -i add qos low Priority=25 MaxWall=120 &&
    sacctmgr -i add account science Fairshare=30 QOS=normal,high,low &&
    sacctmgr -i add account lab Parent=science Fairshare=20 &&
    sacctmgr -i add account bio Fairshare=10 &&
    sacctmgr -i add user alice Account=lab,science DefaultAccount=lab Fairshare=3 &&
    sacctmgr -i add user bob Account=lab &&
    sacctmgr -i add user carol Account=bio &&
    soon 'as carol sbatch --test-only --wrap true'
}
