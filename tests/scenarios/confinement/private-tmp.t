Row I1: each job has a /tmp and a /dev/shm of its own, beneath a BasePath in which %h is the host and %n the node.

  $ . "$SCENARIO_DIR/common.sh"; needs "root's right to make mount namespaces" 'unshare -m true'
  $ script() { printf '#!/bin/sh\n%s\n' "$2" | install /dev/stdin "$CLUSTER_DIR/$1"; }
  $ script init "[ ! -e $CLUSTER_DIR/broken ] || { echo no disk; exit 3; }"
  $ script cloned 'nsenter --mount=$SLURM_NS touch /tmp/from-site'
  $ script last "nsenter --mount=\$SLURM_NS cat /tmp/mine >>$CLUSTER_DIR/rescued 2>/dev/null; true"
  $ cat >"$CLUSTER_DIR/job_container.conf" <<EOF
  > AutoBasePath=true
  > BasePath=$CLUSTER_DIR/base/%h/%n InitScript=$CLUSTER_DIR/init
  > CloneNSScript=$CLUSTER_DIR/cloned CloneNSEpilog=$CLUSTER_DIR/last
  > NodeName=n2 BasePath=none
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=50
  > JobContainerType=job_container/tmpfs
  > PrologFlags=Contain
  > EOF
  $ base=$CLUSTER_DIR/base/$(hostname -s)/n1; name=${CLUSTER_DIR##*/}
  $ as alice salloc -Q -w n1 --no-shell; inside() { as alice srun -Q --jobid=1 --overlap "$@"; }
  $ inside sh -c "echo kept >/tmp/mine; touch /dev/shm/$name; stat -c '%U %a' /tmp"; cat "$base/1/_tmp/mine"; stat -c '%U %a' "$base/1"
  alice 700
  kept
  root 700

Another job sees none of that, and neither does the host. Sluice's own folders stay visible.

  $ job -w n1 'ls /tmp /dev/shm; srun echo step' | grep -vx "$name"; ls "/dev/shm/$name" 2>/dev/null
  /dev/shm:
  
  /tmp:
  from-site
  step
  [2]
  $ job -w n2 'stat -c %U /tmp'
  root

They outlast the daemon. At the end all is removed, and no link is followed.

  $ cluster kill n1; cluster start n1; inside cat /tmp/mine
  kept
  $ mkdir precious; touch precious/file; inside sh -c "ln -s $PWD/precious /tmp/link; mkdir -m 0 /tmp/shut"
  $ scancel 1; wait_empty; ls "$base" precious | mask | grep -v :; cat ../rescued
  
  file
  kept

If the keeper dies, the folder is still removed.

  $ as alice salloc -Q -w n1 --no-shell; srun -Q --jobid=4 true; lock=$(find "$CLUSTER_DIR/run" -path '*/namespaces/4')
  $ kill -KILL $(pgrep -f -- "--keep-namespaces $lock") 2>/dev/null; scancel 4; wait_empty; ls "$base"; sinfo -h -o %T
  idle

A script that fails drains the node, and is named.

  $ touch ../broken; sbatch -Q -w n1 --wrap true; eventually '[[ $(sinfo -h -n n1 -o %T) == drained ]]'
  $ sinfo -h -n n1 -o %E | mask; wait_state 5 PENDING; ls "$base"
  cannot make the job's namespaces: DIR/init exited with status 3: no disk
