While an Epilog runs, srun gives up its job. Its exit code must not take the place of the cause that the node knows.

  $ . "$SCENARIO_DIR/../confinement/common.sh"; needs_cgroups
  $ printf 'Constrain%s=yes\n' RAMSpace SwapSpace >"$CLUSTER_DIR/cgroup.conf"
  $ printf '#!/bin/sh\nuntil [ -e %s/area/go ]; do /bin/sleep 0.1; done\n' $CLUSTER_DIR | install -m 755 /dev/stdin $CLUSTER_DIR/epilog
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=$(nproc) Sockets=1 CoresPerSocket=$(nproc) RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > TaskPlugin=task/cgroup
  > Epilog=epilog
  > EOF
  $ as alice srun --mem=40 dd if=/dev/zero of=/dev/null bs=200M count=1 2>/dev/null
  [253]
  $ touch go; wait_empty; sacct -nPX -o State,SystemComment
  OUT_OF_MEMORY|step 0 ran out of memory on n1: the limit was 40M, and the peak was 40M
