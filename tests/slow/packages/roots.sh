# shellcheck shell=bash
# A clean root: BusyBox, one user and a C library. Its processes, mounts and network end with the scenario.

project=$(realpath "$SCENARIO_DIR/../../..")
root=$CLUSTER_DIR/root
unset SLURM_CONF

# make_root LIBRARY_FOLDER LIBRARY...
make_root() {
  mkdir -p "$root"/{bin,dev,etc/slurm,proc,run,sys,usr/bin,var/lib,lib64,"$1"}
  install -d -m 1777 "$root/tmp"
  cp -L "${@:2}" "$root/$1"
  [[ $1 == lib64 ]] || ln -s "/$1/ld-linux-x86-64.so.2" "$root/lib64"
  cp /bin/busybox "$root/bin"
  chroot "$root" /bin/busybox --install -s /bin
  printf '%s\n' root:x:0:0::/tmp:/bin/sh dora:x:1500:1500::/tmp:/bin/sh >"$root/etc/passwd"
  printf '%s\n' root:x:0: dora:x:1500: >"$root/etc/group"
  echo '127.0.0.1 localhost' >"$root/etc/hosts"
  touch "$root"/dev/{null,urandom}
  unshare --mount --net --pid --fork sh -ec "
    ip link set dev lo up
    mount -t proc proc $root/proc; mount -t sysfs -o ro sys $root/sys
    for device in null urandom; do mount --bind /dev/\$device $root/dev/\$device; done
    exec chroot $root sh -c 'touch /run/ready; sleep 1200; true'" &>/dev/null &
  eventually "test -e $root/run/ready"
  root_pid=$(pgrep -P $!)
  trap 'kill -KILL $root_pid' EXIT
}

# inside 'COMMANDS' [USER]
inside() {
  nsenter --target "$root_pid" --mount --net --pid --root --wd -- /bin/su "${2:-root}" -c \
    "cd /tmp; export PATH=/opt/sluice/bin:/usr/bin:/bin TMPDIR=/tmp; $1"
}

make_package() { "$project/tools/make-package" "$1" 2>make-package.log >/dev/null || cat make-package.log; }

# survives 'UPGRADE' 'REMOVE' 'INSTALL': a job runs through all three, and through new daemons after each.
survives() {
  local job
  job=$(inside "sbatch --parsable -o out --wrap 'echo began; until [ -e go ]; do sleep 0.1; done; srun echo ended'" dora)
  eventually "test -s $root/tmp/out"
  eval "$1"
  inside 'sluice down -q; sluice up -q; squeue -h -o %T'
  eval "$2"
  inside 'find /usr -name "*sluice*" -o -name sbatch 2>/dev/null; ls /var/lib/sluice/state/sluice.db'
  eval "$3"
  inside "sluice down -q; sluice up -q; touch go; sluice wait $job; cat out; sacct -a -nX -o User,State | xargs"
}
