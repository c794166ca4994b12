# shellcheck shell=bash
# Stand-ins for a site's programs. None reboots anything: each only restarts a node daemon of this cluster.

# program NAME <<EOF: a script in the cluster's folder. It runs in the area, with the node's name in $node.
program() {
  # shellcheck disable=SC2016 # The script expands them.
  { echo '#!/bin/bash'; echo 'cd "${0%/*}/area" 2>/dev/null || exit 0; node=${SLURMD_NODENAME:-$1}'; cat; } |
    install -m 755 /dev/stdin "$CLUSTER_DIR/$1"
}

# As a RebootProgram, or as a ReplaceProgram, which also gives the node another machine.
program restart <<'END'
echo "$node $*" >>restarts
[[ ! -e stuck.$node ]] || exit 0
rm -f "soft.$node"
if [[ -n $SLUICE_CAUSE ]]; then rm -f "hard.$node"; echo "new$$" >"machine.$node"; fi
[[ ! -e machine.$node ]] || export SLUICE_MACHINE=$(<"machine.$node")
export CLUSTER_DIR=${0%/*}
setsid -f bash -c '$0/bin/sluiced kill node $1 --dir $0/run; $0/bin/sluiced start node $1 --rebooted --dir $0/run' \
  "$CLUSTER_DIR" "$node" >/dev/null 2>&1
END

# A check that fails while there is a fault: a reboot mends a soft one, and another machine a hard one.
program probe <<'END'
for fault in "soft.$node" "hard.$node"; do [[ ! -e $fault ]] || { cat "$fault"; exit 1; }; done
END

nodes() { sinfo -hN -o '%N %T %E'; }
wait_node() { eventually "sinfo -hN -o '%N %T' | grep -Fx '$1 $2'"; }
wait_story() { eventually "sluice why $1 | grep -F '$2'"; }
story() { sluice why "$1" | sed '1,/^History:/d' | mask | sed 's/^ *TIME *//'; }
