# shellcheck shell=bash
# Hosts that join over loopback. Each is a folder of its own under $CLUSTER_DIR/hosts.

address() { echo "127.0.0.1:$(sed -n 's/^port=//p' "$CLUSTER_DIR/run/run/setup")"; }

# join HOST TOKEN [OPTION...]
join() { sluice join --dir "$CLUSTER_DIR/hosts/$1" --name "$1" -q "${@:3}" "$(address)" "$2"; }

# token [OPTION...]
token() { sluice hosts token -q "$@"; }

# on HOST COMMAND...: through that host's socket.
on() { SLUICE_SOCKET=$CLUSTER_DIR/hosts/$1/sluice.sock "${@:2}"; }

# daemon up|down HOST
daemon() { sluice "$1" -q --dir "$CLUSTER_DIR/hosts/$2" "${@:3}"; }

log_of() { cat "$CLUSTER_DIR/hosts/$1/log/node-$1.log"; }
hosts() { sluice hosts | awk 'NR > 1 { print $1, $2, $3, $4 }'; }
wait_node() { eventually "sinfo -hN -o '%N %T' | grep -xF '$1 $2'"; }

leave_all() {
  local folder
  for folder in "$CLUSTER_DIR"/hosts/*/; do sluice down -q --kill-jobs --dir "$folder"; done
}
trap leave_all EXIT
