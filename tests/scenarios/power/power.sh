# shellcheck shell=bash
# A cluster whose power programs only note their calls in the file `calls`. A scenario joins the hosts itself.

# shellcheck disable=SC1091
. "$SCENARIO_DIR/../hosts/loopback.sh"

for name in resume suspend other; do
  printf '#!/bin/sh\necho %s "$@" >>%s/area/calls\n' $name "$CLUSTER_DIR" | install /dev/stdin "$CLUSTER_DIR/$name"
done

# power_up [SUSPEND_TIMEOUT] <<EOF
power_up() {
  cluster_up < <(printf '%s\n' "ResumeProgram=$CLUSTER_DIR/resume" "SuspendProgram=$CLUSTER_DIR/suspend" \
    "SuspendTimeout=${1:-1}" ResumeTimeout=600 DefMemPerCPU=10; cat)
}

# called LINE: waits for that call, and forgets all until then.
called() { eventually "grep -xF '$1' calls" && rm calls; }
boot() { join "$1" "$(token --name "$1")" "${@:2}"; }
state() { scontrol show node "$1" | field State; }
restart() { cluster kill controller && cluster start controller; }
# shellcheck disable=SC2034 # A job's script, for the scenarios.
until_go='until [ -e go ]; do sleep 0.1; done'
