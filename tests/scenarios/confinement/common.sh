# shellcheck shell=bash
# Helpers for the scenarios of confinement.

needs() { eval "$2" >/dev/null 2>&1 || { echo "This test needs $1."; exit 1; }; }

# own_group CONTROLLER: the folder of this process's cgroup, of either version.
own_group() {
  if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
    echo "/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)"
  else
    echo "/sys/fs/cgroup/$1$(sed -En "s/^[0-9]+:(.*,)?$1(,.*)?://p" /proc/self/cgroup)"
  fi
}

needs_cgroups() {
  local controller
  for controller in memory cpuset; do
    needs "root's right to make cgroups with the $controller controller" "[[ -w $(own_group $controller) ]]"
  done
}

# our_groups: every cgroup that a node of this cluster has made and that still exists.
our_groups() {
  local roots
  roots=$(find "$CLUSTER_DIR" -name cgroups -type f -exec grep -aoP '/sys/fs/cgroup[ -~]*?/sluice-[^/]*-[0-9a-f]{8}(\.scope)?' {} +)
  for root in $roots; do find "/sys/${root#*/sys/}" -type d 2>/dev/null; done
}

# job OPTION... COMMAND: runs a batch job of alice's, and prints its output.
job() { rm -f out; as alice sbatch -Q -W -o out "${@:1:$#-1}" --wrap "${!#}"; mask <out; }

# make_bundle FOLDER: an OCI bundle of alice's, with BusyBox for its programs.
make_bundle() {
  needs "runc and busybox-static" "command -v runc && command -v busybox"
  mkdir -p "$1"/rootfs/{bin,etc}
  cp "$(command -v busybox)" "$1/rootfs/bin"
  for name in sh cat echo sleep true tty; do ln -s busybox "$1/rootfs/bin/$name"; done
  echo inside >"$1/rootfs/etc/where"
  chown -R alice "$1"
  (cd "$1" && as alice runc spec --rootless)
  edit_bundle "$1" '.process.env += ["FROM_BUNDLE=yes"] | .process.terminal = false | del(.mounts[] | select(.type == "cgroup"))'
}

# edit_bundle FOLDER JQ_FILTER
edit_bundle() {
  local config
  config=$(jq "$2" "$1/config.json") && echo "$config" >"$1/config.json"
}

# runc_conf run|create: an oci.conf.
runc_conf() {
  local runc="runc --rootless=true --root=$CLUSTER_DIR/area/runc" id=%n.%u.%j.%s.%t
  echo "RunTimeQuery=\"$runc state $id\""
  echo "RunTimeKill=\"$runc kill -a $id\""
  echo "RunTimeDelete=\"$runc delete --force $id\""
  if [[ $1 == run ]]; then
    echo "RunTimeRun=\"$runc run $id -b %b\""
  else
    echo "RunTimeCreate=\"$runc create $id -b %b\""
    echo "RunTimeStart=\"$runc start $id\""
  fi
}
