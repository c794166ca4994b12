With no cgroup.conf and no TaskPlugin, a root daemon confines jobs where its node's definition matches its hardware.

  $ . "$SCENARIO_DIR/common.sh"; needs_cgroups
  $ cluster_up <<EOF
  > NodeName=$(hostname -s) CPUs=$(nproc) Sockets=1 CoresPerSocket=$(nproc) RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ hog='dd if=/dev/zero of=/dev/null bs=100M count=1 status=none'

The launcher says that definitions are not to be taken for hardware.

  $ srun --mem=40 $hog && our_groups
  $ "$LAUNCHER" down "$CLUSTER_DIR"; rm -r "$CLUSTER_DIR/run"
  $ sluiced up --conf "$SLURM_CONF" --dir "$CLUSTER_DIR/run" --quiet
  $ srun --mem=40 $hog 2>/dev/null; echo $?; srun -c1 --mem=40 taskset -c 0-4095 nproc
  253
  1

A site's own choice wins.

  $ echo TaskPlugin=task/affinity >>"$SLURM_CONF"; scontrol reconfigure; eventually "srun --mem=40 $hog"

Where the site demands what the node cannot do, the node takes no jobs.

  $ printf 'ConstrainRAMSpace=yes\nCgroupMountpoint=%s\n' "$CLUSTER_DIR" >"$CLUSTER_DIR/cgroup.conf"
  $ sed -i s,task/affinity,task/cgroup, "$SLURM_CONF"; "$LAUNCHER" down "$CLUSTER_DIR"; eventually '[[ -z $(our_groups) ]]'
  $ sluiced up --dir "$CLUSTER_DIR/run" --quiet; eventually '[[ $(sinfo -h -o %T) == drained ]]'; sinfo -h -o %E | mask
  cannot confine jobs: DIR has no memory controller
