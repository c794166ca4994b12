A SPANK plugin, built against slurm/spank.h, in each of its five contexts.

  $ cd $CLUSTER_DIR; mkdir -p include/slurm plugins plugstack.d; cp $SCENARIO_DIR/../../../src/spank/spank.h include/slurm
  $ cc -Wall -Werror -shared -fPIC -Iinclude -o plugins/probe.so $SCENARIO_DIR/probe_plugin.c
  $ printf '\xef\xbb\xbf# The stack\r\n\r\noptional absent.so\r\ninclude plugstack.d/*.conf\r\n' >plugstack.conf
  $ echo "required probe.so $PWD/calls # notes" >plugstack.d/probe.conf; install -m 666 /dev/null calls
  $ printf '#!/bin/sh\necho $SPANK_COLOUR $UNWANTED >%s/area/prolog\n' $PWD | install -m 755 /dev/stdin prolog
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > PluginDir=/nowhere:$CLUSTER_DIR/plugins
  > Prolog=prolog
  > EOF
  $ calls() { wait_empty; for context; do grep ^$context ../calls; done; : >../calls; }

What runs as root never has the user's variables as its own.

  $ UNWANTED=1 as alice srun -Q --probe-colour=red sh -c 'echo $COLOUR $FROM_SRUN ${UNWANTED-gone}; exit 3' 2>/dev/null
  red yes gone
  [3]
  $ calls slurmd local job_script remote; cat prolog
  slurmd init root
  local init user
  local init_post_opt user colour=red
  local local_user_init user job=1 tasks=1 argv=sh+2
  local exit user
  job_script job_prolog root job=1 colour=red
  job_script job_epilog root job=1
  remote init root
  remote init_post_opt root colour=red
  remote user_init user job=1 step=0 nodes=1 here=1
  remote task_post_fork root task=0
  remote task_init_privileged root
  remote task_init user own_pid=1
  remote task_exit root status=3
  remote exit root
  red

An option may be a directive. It reaches the batch script and its steps, which may override it.

  $ printf '#!/bin/sh\n#SBATCH -n2 --probe-colour=loud\necho $COLOUR\nsrun --probe-colour=blue printenv COLOUR\nsrun -n1 printenv COLOUR\n' >job
  $ as alice sbatch -Q --wait -o out -e errors job; cat out errors
  loud
  blue
  blue
  loud
  probe: a word for the user
  probe: a word for the user
  $ calls allocator 'remote.user_init'
  allocator init user
  allocator init_post_opt user colour=loud
  allocator exit user
  remote user_init user job=2 step=-5 nodes=1 here=1
  remote user_init user job=2 step=0 nodes=1 here=2
  remote user_init user job=2 step=1 nodes=1 here=1
  $ as alice salloc -Q --probe-colour=green srun --export=NONE /usr/bin/printenv COLOUR
  green

Its callback may refuse a value. Options are in the help, but those of a table only in srun's.

  $ as alice sbatch --probe-colour=plaid job 2>&1 | head -1
  sbatch: error: Invalid --probe-colour argument: plaid
  $ sbatch --help | grep -o -e '--probe-[cn][^ ]*'; srun --help | grep -o -e '--probe-n[^ ]*'
  --probe-colour=NAME
  --probe-nice[=LEVEL]
  $ base=$(as alice srun -Q nice); echo $(($(as alice srun -Q --probe-nice nice) - base)) $(($(as alice srun -Q --probe-nice=3 nice) - base))
  1 3

H6: srun's plugin sees the user's own command, and not where --bcast puts it.

  $ calls; as alice srun -Q --bcast=$PWD/copy /bin/echo hello; calls local.local | sed 's/job=.* //'
  hello
  local local_user_init user argv=/bin/echo+1

A plugin may move a task into a container that has no C library. A task prolog is looked for there too.

  $ mkdir -p root/$PWD; cc -static -o root/hello -x c - <<<'int puts(const char*); int main() { return puts("print hello") < 0; }'
  $ as alice srun -Q --probe-root=$PWD/root --task-prolog=/hello /hello
  hello
  print hello

An edit of the stack counts from the next launch. The node's own context ends with its daemon.

  $ : >../plugstack.d/probe.conf; calls; as alice srun -Q sh -c 'echo ${COLOUR-none}'
  none
  $ cluster kill n1; eventually 'grep slurmd ../calls'; cat ../calls
  slurmd slurmd_exit root
