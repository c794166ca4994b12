A SPANK plugin that fails, crashes, exits, hangs or floods costs its own job or node, and is named.

  $ cd $CLUSTER_DIR; mkdir -p include/slurm; cp $SCENARIO_DIR/../../../src/spank/spank.h include/slurm
  $ cc -shared -fPIC -Iinclude -o probe.so $SCENARIO_DIR/probe_plugin.c
  $ cc -shared -fPIC -Iinclude -o lenient.so $SCENARIO_DIR/probe_plugin.c -DBLAME_JOB
  $ stack() { echo "$1 $CLUSTER_DIR/$2 /dev/null $3" >$CLUSTER_DIR/plugstack.conf; }; stack required probe.so
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > PrologTimeout=3
  > EOF
  $ step() { PROBE=$1 as alice srun -Q -w n1 touch ran 2>&1 | grep -o 'spank: .*' | uniq; ((PIPESTATUS[0] != 0)) || echo succeeded; }
  $ batch() { PROBE=$1 as alice sbatch --parsable -w $2 -o out.$2 "${@:3}" --wrap 'touch ran'; }
  $ why() { wait_state $1 $2; scontrol show job $1 | sed -n 's/ *SystemComment=//p'; }
  $ hung=$(batch hang:init_post_opt:remote n4)

In a command, or in a step, it costs no node.

  $ step fail:init:local; step fail:local_user_init:local; step crash:init_post_opt:local 2>/dev/null
  spank: required plugin probe: slurm_spank_init failed with -1
  spank: required plugin probe: slurm_spank_local_user_init failed with -1
  spank: probe crashed in slurm_spank_init_post_opt
  $ for mood in fail:init crash:user_init exit:user_init flood:task_post_fork fail:task_init_privileged crash:task_init exit:task_init; do
  >   step $mood:remote
  > done
  spank: required plugin probe: slurm_spank_init failed with -1
  spank: probe crashed in slurm_spank_user_init
  spank: probe exited in slurm_spank_user_init
  spank: required plugin probe: slurm_spank_task_post_fork failed with -1
  spank: required plugin probe: slurm_spank_task_init_privileged failed with -1
  spank: probe crashed in slurm_spank_task_init
  spank: probe exited in slurm_spank_task_init
  $ why $hung FAILED; sinfo -hR; test -e ran
  spank: probe took more than 3 s in slurm_spank_init_post_opt
  [1]

A failure at a batch script's launch, or beside a prolog or an epilog, drains the node.

  $ why $(batch flood:user_init:remote n2 --no-requeue) FAILED; tail -1 out.n2; stat -c %U out.n2
  spank: required plugin probe: slurm_spank_user_init failed with -1
  slurmstepd: error: spank: required plugin probe: slurm_spank_user_init failed with -1
  alice
  $ wait_reason $(batch '' n3 --probe-mood=fail:job_prolog:job_script) 'launch failed requeued held'; test -e ran
  [1]
  $ wait_state $(batch '' n4 --probe-mood=fail:job_epilog:job_script) COMPLETED; rm ran
  $ eventually '[[ $(sinfo -hN -t drain | wc -l) == 3 ]]'; sinfo -hN -t drain -o '%N %E'
  n2 spank: required plugin probe: slurm_spank_user_init failed with -1
  n3 Prolog error: spank: required plugin probe: slurm_spank_job_prolog failed with -1
  n4 Epilog error: spank: required plugin probe: slurm_spank_job_epilog failed with -1

Unless the plugin says that the job is to blame. Its words are written with the user's rights, so not through this link.

  $ install -m 600 /dev/null ../private; as alice ln -s ../private out.n1
  $ stack required lenient.so; why $(batch fail:init:remote n1) FAILED; sinfo -h -n n1 -t drain -o %N; cat ../private
  spank: required plugin probe: slurm_spank_init failed with -1

An optional plugin's failure is a warning, and so is any after the tasks have ended.

  $ step fail:exit:remote
  spank: required plugin probe: slurm_spank_exit failed with -1
  succeeded
  $ stack optional probe.so; step fail:task_init:remote
  spank: optional plugin probe: slurm_spank_task_init failed with -1
  succeeded

A node whose own context cannot start is drained, and its daemon lives.

  $ scontrol update NodeName=n2 State=RESUME; cluster kill n2; stack required probe.so crash:init:slurmd; cluster start n2
  $ eventually 'sinfo -h -n n2 -o %E | grep SPANK'; sinfo -h -n n2 -o %E; grep -h -m1 -o 'spank: probe crashed.*' ../run/log/*n2*
  a SPANK plugin failed to start; see the node's log
  spank: probe crashed in slurm_spank_init

A plugin that was built for Slurm is refused by name, as are a missing one and a wrong line.

  $ cc -shared -fPIC -o ../foreign.so -x c - <<<'const char plugin_name[] = "old"; const unsigned plugin_version = 0x1a0503;'
  $ for plugin in foreign.so absent.so; do stack required $plugin; step | mask; done
  spank: cannot load a plugin: DIR/foreign.so must be built against Sluice's slurm/spank.h
  spank: cannot load a plugin: DIR/absent.so: cannot open shared object file: No such file or directory
  $ stack needed probe.so; sluice check $SLURM_CONF | grep -o 'plugstack.conf:1: .*'
  plugstack.conf:1: expected 'required PLUGIN', 'optional PLUGIN' or 'include PATTERN'
