Much output and input arrives whole and in order, and a reader that stalls holds up nothing else.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > KillWait=1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ produce() { yes 0123456789abcdefghijklmnopqrstuvwxyz | cat -n | head -c 100M; }
  $ expected=$(produce | cksum); salloc -Q -N2 --no-shell; declare -f produce >produce.sh
  $ peak() { awk '/^VmHWM/ && $2 > 64 * 1024 { print FILENAME, $2 }' $(printf '/proc/%s/status ' "$@"); }

The reader starts late, by when the task is blocked, and neither srun nor a daemon has taken up the slack.

  $ mkfifo pipe; srun --jobid=1 -N1 -w n2 bash -c '. produce.sh; produce' >pipe & exec 3<pipe
  $ sleep 1; peak $! $("$LAUNCHER" pids "$CLUSTER_DIR" nodes); [[ $(cksum <&3) == "$expected" ]]; wait $!

The same for input, of which each task gets a copy.

  $ produce | srun --jobid=1 -N2 sh -c '[ $SLURM_PROCID = 0 ] || ./gate go; cksum' >sums &
  $ sleep 1; peak $! $("$LAUNCHER" pids "$CLUSTER_DIR" nodes); touch go; wait $!; grep -cxF "$expected" sums
  2
  $ peak $("$LAUNCHER" pids "$CLUSTER_DIR" nodes)

Signals and exits get past output that is stuck.

  $ srun -Q --jobid=1 -N2 -K sh -c '[ $SLURM_PROCID = 0 ] && exec yes; trap "exit 5" USR1; touch up; ./gate never & wait' >pipe 2>/dev/null &
  $ exec 3<pipe; eventually 'test -e up'; scancel -s USR1 1; eventually '[[ -z $(squeue -h -s) ]]'; cat <&3 >/dev/null; wait $! || echo failed
  failed

Long lines, unfinished lines and single bytes that alternate between the streams.

  $ srun --jobid=1 -n1 -l sh -c 'head -c 200000 /dev/zero' | wc -lc | xargs
  1 200004
  $ srun --jobid=1 -n1 bash -c 'for ((i = 0; i < 20000; i++)); do printf a; printf b >&2; done' 2>b >a; wc -c a b | xargs
  20000 a 20000 b 40000 total

One task's streams alone; labels in files on the nodes; closed descriptors.

  $ srun --jobid=1 -N2 -o 1 printenv SLURM_PROCID
  1
  $ srun --jobid=1 -N2 -l -o 'labelled.%t' echo x; cat labelled.0 labelled.1
  0: x
  1: x
  $ srun --jobid=1 -n1 wc -c <&-
  0

Missing folders are made, here as on the nodes. A host may be repeated by a count.

  $ srun --jobid=1 -w 'n2*2,n1' -m arbitrary -O -l -o new/folder/%j printenv SLURMD_NODENAME; sort new/folder/1
  0: n2
  1: n2
  2: n1
