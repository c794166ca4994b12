Steps keep running and streaming, and new ones start, while daemons restart.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ head -c 20000000 /dev/urandom >data
  $ bounce() { for daemon; do cluster kill $daemon; cluster start $daemon; done; }

Both directions are in mid-stream, held up by a reader that has paused, when each daemon on the way is killed.

  $ through() {
  >   rm -f resume copy
  >   as alice srun -Q "$@" cat <data | { head -c 3000000 >copy; ./gate resume; cat >>copy; } &
  >   eventually '[[ $(stat -c %s copy) == 3000000 ]]'; bounce n1 n2 controller; touch resume; wait $!; cmp data copy
  > }
  $ as alice salloc -Q -N2 --no-shell; through --jobid=1 -N1 -w n2; through --jobid=1 -N1 -w n1
  $ through -w n2; wait_state 2 COMPLETED

Where the node's socket is out of the caller's reach, the controller relays, and that resumes too.

  $ socket=$(srun --jobid=1 -N1 -w n1 printenv SLUICE_SOCKET); chmod o-x ${socket%/*}; as alice test -e $socket
  [1]
  $ as alice srun --jobid=1 -l printenv SLURMD_NODENAME | sort
  0: n1
  1: n2
  $ through --jobid=1 -N1 -w n2; chmod o+x ${socket%/*}

A step that ends, and one that waits, while the batch node's daemon is away.

  $ srun -Q --jobid=1 -N2 sh -c 'touch up.$SLURM_PROCID; ./gate go; echo done; exit 3' >out 2>/dev/null & first=$!
  $ eventually 'test -e up.0 -a -e up.1'; srun --jobid=1 -n1 echo later >later 2>err & eventually 'grep held err'
  $ cluster kill n1; touch go; cluster start n1; wait $first; echo $?; wait $!; cat out later
  3
  done
  done
  later

A job's steps do not need the controller.

  $ scancel 1; sbatch -Q -N2 -o log --wrap 'touch began; ./gate alone; srun printenv SLURMD_NODENAME | sort; touch ended'
  $ eventually 'test -e began'; cluster kill controller; touch alone; eventually 'test -e ended'; cluster start controller; cat log
  n1
  n2
  $ wait_state 3 COMPLETED; sacct -nP -j 3.0 -o JobID,State | tail -n 1
  3.0|COMPLETED

salloc keeps its allocation, and a waiting srun its place.

  $ salloc -Q -N2 --exclusive sh -c 'touch holding; ./gate free; srun -N1 -n1 echo kept; exit 4' >held & holder=$!
  $ eventually 'test -e holding'; srun echo waited >waited 2>err & eventually 'grep queued err'
  $ bounce controller; touch free; wait $holder; echo $?; wait $!; cat held waited; wait_state 4 FAILED
  4
  kept
  waited
