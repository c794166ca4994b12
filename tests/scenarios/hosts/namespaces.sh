# shellcheck shell=bash
# Hosts in namespaces of their own, on a bridge in one more. Each has its own name, processes, /etc, /run and /var/lib.
# They end with the scenario, and take all their processes with them. So they see no cgroups, which they would leave behind.

declare -A host_pid
trap 'kill -KILL "${host_pid[@]}"' EXIT

# isolate NAME
isolate() {
  unshare --net --uts --mount --pid --fork --mount-proc sh -c "sleep ${host_seconds:-600}; true" &>/dev/null &
  until host_pid[$1]=$(pgrep -P $! -x sh); do sleep 0.01; done
}

# on HOST COMMAND...
on() { nsenter --target "${host_pid[$1]}" --net --uts --mount --pid --wdns="$PWD" -- "${@:2}"; }
# as_on HOST USER COMMAND...
as_on() { on "$1" setpriv --reuid "$2" --regid "$(id -g "$2")" --init-groups "${@:3}"; }
on_switch() { nsenter --target "${host_pid[switch]}" --net -- "$@"; }

plug() { on_switch ip link set dev "to-$1" master bridge0 up; }
# Its packets vanish, and it is not told.
unplug() { on_switch ip link set dev "to-$1" nomaster; }

# make_host NAME ADDRESS
make_host() {
  isolate "$1"
  on_switch ip link add name "to-$1" type veth peer name eth0 netns "${host_pid[$1]}"
  plug "$1"
  on "$1" sh -ec "
    hostname $1
    ip link set dev lo up; ip address add $2/24 dev eth0; ip link set dev eth0 up
    mount -t tmpfs -o mode=755 run /run; mount -t tmpfs -o mode=755 lib /var/lib
    test ! -d /sys/fs/cgroup || mount -t tmpfs none /sys/fs/cgroup
    mkdir /run/etc /run/etc-work; mkdir -m 1777 /run/local
    mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work etc /etc
    test ! -d /etc/slurm || mount -t tmpfs -o mode=755 slurm /etc/slurm"
}

# Only for the programs, which the launcher copies to where all users can run them.
cluster_up <<<'ClusterName=unused'
"$LAUNCHER" down "$CLUSTER_DIR"
unset SLURM_CONF
isolate switch
on_switch ip link add name bridge0 up type bridge
