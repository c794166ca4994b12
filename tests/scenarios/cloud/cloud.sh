# shellcheck shell=bash
# A cluster whose controller is in the stand-in's network namespace, which has only loopback.

vms=$CLUSTER_DIR/vms
mkdir "$vms"
python3 -B "$SCENARIO_DIR/../../cloud/stand_in.py" "$vms" "$CLUSTER_DIR/bin" >"$vms/log" 2>&1 &
stand_in=$!
disown
trap 'kill -KILL $stand_in' EXIT
eventually "[[ -S $vms/control.sock ]] || ! kill -0 $stand_in" && cat "$vms/log"
printf '#!/bin/sh\nexec nsenter --target %s --net %q "$@"\n' $stand_in "$LAUNCHER" | install /dev/stdin "$vms/launcher"
LAUNCHER=$vms/launcher

# cloud_up [PROVIDER'S KEY...] <<EOF
cloud_up() {
  cluster_up < <(echo "$(cat "$vms/provider") $*"; echo SchedulerParameters=requeue_delay=0; cat)
  eventually '! sluice cloud status | grep "being read"'
}

# cloud VERB [JSON | VM]: StandIn.control() has the verbs.
cloud() {
  local argument=${2:-null}
  [[ $argument == null || $argument == '{'* ]] || argument=\"$argument\"
  curl -sS --unix-socket "$vms/control.sock" --data-raw "$argument" "http://localhost/control/$1"
}

# shellcheck disable=SC2016 # eventually expands it.
wait_no_vms() { eventually '[[ -z $(cloud inventory) ]] && ! sinfo -ho %t | grep -v "~"'; }
reason() { squeue -h -j "$1" -o %r | mask; }
wait_cause() { eventually "squeue -h -t PD -j $1 -o %r | grep '$2'"; }
sets() { sluice cloud status | sed '1d; /^$/,$d' | tr -s ' ' | mask; }
submit() { sbatch --parsable "$@"; }
# shellcheck disable=SC2016,SC2034 # A job's script, for the scenarios.
until_go='touch began-$SLURM_JOB_ID; until [ -e go ]; do sleep 0.1; done'
