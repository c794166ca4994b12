A gigabyte through a step's output and input arrives whole and in order, in bounded memory.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ produce() { yes 0123456789abcdefghijklmnopqrstuvwxyz | cat -n | head -c 1G; }
  $ expected=$(produce | cksum); salloc -Q -N2 --no-shell; declare -f produce >produce.sh
  $ peak() { awk '/^VmHWM/ && $2 > 64 * 1024 { print FILENAME, $2 }' $(printf '/proc/%s/status ' "$@"); }

The reader starts late, by when the task is blocked, and neither srun nor a daemon has taken up the slack.

  $ mkfifo pipe; srun --jobid=1 -N1 -w n2 bash -c '. produce.sh; produce' >pipe & exec 3<pipe
  $ sleep 5; peak $! $("$LAUNCHER" pids "$CLUSTER_DIR" nodes); [[ $(cksum <&3) == "$expected" ]]; wait $!

The same for input, of which each task gets a copy.

  $ produce | srun --jobid=1 -N2 sh -c '[ $SLURM_PROCID = 0 ] || ./gate go; cksum' >sums &
  $ sleep 5; peak $! $("$LAUNCHER" pids "$CLUSTER_DIR" nodes); touch go; wait $!; grep -cxF "$expected" sums
  2
  $ peak $("$LAUNCHER" pids "$CLUSTER_DIR" nodes)
