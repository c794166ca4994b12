# shellcheck shell=bash disable=SC2154 # startup_script.cpp puts the variables before this.
# Makes this VM a host of its cluster. It runs as root at each boot.
set -u -o pipefail
root=${SLUICE_VM_ROOT:-} # a folder that stands for /
folder=$root/var/lib/sluice
sluice=$root/usr/local/bin/sluice
[[ -z $root ]] || export SLUICE_SOCKET=$folder/sluice.sock

metadata() {
  curl -fsS --noproxy '*' --retry 8 --retry-connrefused --max-time 30 -H 'Metadata-Flavor: Google' "${@:2}" \
    "http://${GCE_METADATA_HOST:-metadata.google.internal}/computeMetadata/v1/instance/$1"
}
publish() { metadata "guest-attributes/sluice/$1" -X PUT --data-raw "$2" >/dev/null; }
report() {
  echo "sluice: $1" >&2
  publish failure "$1"
}
fail() {
  report "$1"
  exit 1
}

install_package() {
  local archive=$root/var/cache/sluice-$package_sha256.tar.gz token=
  [[ -n $package && ! -e $archive.unpacked ]] || return 0
  mkdir -p "${archive%/*}" "$root/usr/local"
  if $package_needs_token; then
    token=$(metadata service-accounts/default/token | sed -E 's/.*"access_token" *: *"([^"]*)".*/Authorization: Bearer \1/') ||
      fail "the VM has no service account with which to fetch $package"
  fi
  curl -fsSL --retry 8 --retry-connrefused --max-time 600 -H @- -o "$archive" "$package" <<<"$token" ||
    fail "cannot fetch $package"
  [[ $(sha256sum <"$archive") == "$package_sha256 "* ]] || fail "$package does not have the digest PackageSha256"
  tar -xzf "$archive" --no-same-owner --no-overwrite-dir -C "$root/usr/local" || fail "cannot unpack $package"
  rm "$archive" && : >"$archive.unpacked"
}

# mount_storage PATH SOURCE TYPE OPTIONS
mount_storage() {
  local try said
  mkdir -p "$root$1"
  ! mountpoint -q "$root$1" || return 0
  if [[ $3 == nfs ]] && ! command -v mount.nfs >/dev/null; then
    { apt-get update -qq && apt-get install -qqy nfs-common; } || dnf install -qy nfs-utils
  fi
  for try in 1 2 4 8 16 0; do
    said=$(timeout 60 mount -t "$3" -o "$4" "$2" "$root$1" 2>&1) && return
    sleep "$try"
  done
  fail "cannot mount $2 on $1: $said"
}

# run_script NAME TEXT
run_script() {
  local file=$root/var/cache/sluice-startup runner=(bash)
  mkdir -p "${file%/*}"
  printf %s "$2" >"$file" && chmod 700 "$file"
  [[ $2 != '#!'* ]] || runner=()
  timeout -k 10 "$startup_timeout" "${runner[@]}" "$file" </dev/null ||
    fail "$1 ended with status $? (124 is StartupTimeout)"
}

# The secret never leaves root's memory but for the controller, which learns its digest from the cloud.
join() {
  local secret said
  secret=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  publish proof "$(printf %s "$secret" | sha256sum | cut -d' ' -f1)" || fail "guest attributes are turned off"
  until said=$("$sluice" join "$controller" - --dir "$folder" --name "$name" --wait 1:00 --no-start --quiet \
    ${definition:+--define "$definition"} <<<"sluice1-$authority-$secret" 2>&1); do
    [[ $said =~ \ port\ [0-9]+:\  ]] || fail "cannot join: $said"
    # No answer yet. The controller deletes a VM that is too late, and gives this as the cause.
    report "cannot join: $said"
  done
}

start_daemon() {
  if [[ -z $root && -d /run/systemd/system ]]; then
    systemctl daemon-reload && systemctl start sluice-node
  else
    "$sluice" up --dir "$folder" --quiet
  fi
}

watch_for_preemption() {
  until [[ $(metadata 'preempted?wait_for_change=true&timeout_sec=5') == TRUE ]]; do sleep 0.1; done
  "$sluice" cloud notice "$name"
}

if [[ -n $first_host ]]; then
  name=$node_prefix$((first_host + $(metadata attributes/agent-worker-number)))
else
  name=$(metadata name) || exit
fi
install_package
[[ -x $sluice ]] || fail "the image has no $sluice, and slurm.conf names no Package"
prepare
[[ -e $folder/run/setup ]] || join
start_daemon || fail "the node daemon did not start"
if $runs_jobs && [[ $(metadata scheduling/preemptible) == TRUE ]]; then
  watch_for_preemption </dev/null >/dev/null 2>&1 &
fi
