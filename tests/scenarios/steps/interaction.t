Ctrl-C, hooks, a terminal's size, and salloc's command.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=4 RealMemory=4000
  > KillWait=1
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ printf '#!/bin/sh\nuntil [ -e "$1" ]; do sleep 0.05; done\n' >gate; chmod +x gate
  $ printf '#!/bin/bash\ntrap "echo >>interrupted" INT\ntouch up\nwhile :; do sleep 0.05; done\n' >listen; chmod +x listen
  $ start() { rm -f up interrupted; env --default-signal srun "$@" ./listen 2>err & eventually 'test -e up'; }

One Ctrl-C reports, and two within a second end the step, in the end with SIGKILL.

  $ start; kill -INT $!; eventually 'grep running err'; cat err; test -e interrupted
  srun: interrupt (one more within 1 sec to abort)
  srun: StepId=1.0 task 0: running
  [1]
  $ until grep -q 'sending Ctrl-C to StepId=1.0' err; do kill -INT $!; sleep 0.1; done; wait $! || echo failed; wait_state 1 CANCELLED
  failed
  $ start --quit-on-interrupt; kill -INT $!; wait $! || echo failed
  failed
  $ start -X; kill -INT $!; eventually 'test -e interrupted'; squeue -h -j 3 -o %T; scancel 3; wait $! || echo failed
  RUNNING
  failed

A step's own time limit is listed with it.

  $ salloc -Q --no-shell; start --jobid=4 -t 5; squeue -h -s -o %l; scancel 4; wait
  5:00

A new size of the terminal reaches the task.

  $ cat >resize <<'END'
  > set timeout 60
  > log_user 0
  > spawn -noecho srun --pty bash -c {trap 'stty size; exit' WINCH; echo ready; while :; do sleep 0.05; done}
  > expect ready
  > exec stty rows 40 cols 111 <$spawn_out(slave,name)
  > expect "40 111" { puts resized }
  > END
  $ expect resize
  resized

salloc's command outlives a revoked allocation, unless -K is given.

  $ salloc sh -c 'scancel $SLURM_JOB_ID; ./gate go; echo still here' 2>err >out & eventually 'grep revoked err'; touch go; wait $!; cat err out
  salloc: Granted job allocation 6
  salloc: Job allocation 6 has been revoked.
  still here
  $ salloc -Q -KUSR1 sh -c 'trap "echo told; exit" USR1; scancel $SLURM_JOB_ID; while :; do sleep 0.05; done'
  told

A hang-up, or a command that cannot be run, gives the allocation back.

  $ rm up; env --default-signal salloc -Q ./listen & eventually 'test -e up'; kill -HUP $!; wait $!; wait_empty
  $ salloc -Q ./absent; wait_empty
  salloc: error: Unable to run "./absent": No such file or directory

The shell above gets its terminal back from salloc's shell, whether that suspends itself or is killed.

  $ cat >jobs <<'END'
  > set timeout 60
  > log_user 0
  > proc await {text} { expect -ex $text {} timeout { puts "no $text"; exit 1 } eof { puts "no $text"; exit 1 } }
  > spawn -noecho env PS1=outer> TERM=dumb bash --norc -i
  > await outer>; send "salloc -Q env PS1=\$'inner\\76' bash --norc -i\r"
  > await inner>; send "suspend\r"
  > await outer>; send "fg\r"
  > await inner>; send "kill -KILL \$\$\r"
  > await outer>; send "echo \$((6 * 7))\r"
  > await 42; puts back
  > END
  $ expect jobs; wait_empty
  back

Hooks run around the step and each task; a task may include its descendants.

  $ printf '#!/bin/sh\necho "hook $*" >>order\n' >hook; chmod +x hook
  $ srun --prolog=./hook --epilog=./hook --task-epilog=$PWD/hook --wait-for-children sh -c '(sleep 0.3; echo child >>order) &'; cut -c-7 order | mask
  hook sh
  child
  hook
  hook sh
