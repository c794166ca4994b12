Copying programs to nodes, and attaching to a step.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ printf '#!/bin/sh\necho "${0##*/} $1"\n' >tool; chmod 750 tool; touch -d @1000000000 tool; salloc -Q -N2 --no-shell

--bcast runs the copy, and uses up no step.

  $ srun --jobid=1 -N2 --bcast=$PWD/copy ./tool hello; srun --jobid=1 -n1 printenv SLURM_STEP_ID
  copy hello
  copy hello
  1
  $ mkdir cache; srun -N2 --bcast=cache/ ./tool | cut -d. -f1; ls -A cache | wc -l
  slurm_bcast_2
  slurm_bcast_2
  1
  $ srun --jobid=1 -n1 --bcast=$PWD/shell --send-libs --bcast-exclude=NONE sh -c 'grep -c shell_libs/libc /proc/$$/maps' | grep -cv '^0$'
  1

Nodes may share the folder. A refusal changes nothing, and leaves no draft.

  $ mkdir kept; sbcast -j1 -p tool kept/tool; stat -c '%a %Y' kept/tool
  750 1000000000
  $ sbcast -j1 gate kept/tool 2>&1 | sort | mask; cmp tool kept/tool; ls -A kept
  sbcast: error: n1: DIR/area/kept/tool: File exists
  sbcast: error: n2: DIR/area/kept/tool: File exists
  tool
  $ : >empty; sbcast -j1 empty kept/; wc -c <kept/empty
  0
  $ sbcast -j1 absent x; sbcast -j1 kept x; sbcast -j1 -w n2 tool /absent/x
  sbcast: error: Can't open `absent`: No such file or directory
  sbcast: error: `kept` is not a regular file
  sbcast: error: n2: /absent/x: No such file or directory
  [1]

sattach takes numbered steps only. It shares their input, may leave, and gets their status.

  $ mkfifo keys; sbatch -Q -N2 -o log --wrap 'srun sh -c "echo early \$SLURM_PROCID; read word; echo got \$word; exit 3" <>keys'
  $ eventually '[[ $(grep -c early log) == 2 ]]'; sattach 3.batch; sattach 3.extern; sattach 3
  sattach: error: Cannot attach to the batch step: only numbered steps can be attached to
  sattach: error: Cannot attach to the extern step: only numbered steps can be attached to
  sattach: error: Name a step, as in 3.0
  [1]
  $ sattach --output-filter=1 3.0 >seen & eventually 'test -s seen'; kill -KILL $!; wait $! 2>/dev/null; cat seen
  early 1
  $ sstat -n -P -j 3 -o JobID,NTasks,Nodelist; sstat -n -P -i -j 3.0 | sed 's/|[0-9,]*$/|PIDS/'
  3.0|2|n[1-2]
  3.0|n1|PIDS
  3.0|n2|PIDS
  $ echo typed | sattach -l 3.0 2>/dev/null | sort; echo ${PIPESTATUS[1]}
  0: early 0
  0: got typed
  1: early 1
  1: got typed
  3
