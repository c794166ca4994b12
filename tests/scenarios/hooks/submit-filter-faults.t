A job_submit.lua that loops, hangs, crashes or floods costs the submission that met it, and nothing else.

  $ cat >$CLUSTER_DIR/job_submit.lua <<EOF
  > local function mark(name) io.open("$CLUSTER_DIR/area/" .. name, "w"):close() end
  > local moods = {
  >   wait = function() mark("waiting"); os.execute("until [ -e $CLUSTER_DIR/area/go ]; do sleep 0.1; done") end,
  >   loop = function() while true do pcall(function() while true do end end) end end,
  >   hang = function() os.execute("echo \$\$ >$CLUSTER_DIR/area/sleeper; exec sleep 600") end,
  >   exit = function() os.exit(0) end,
  >   crash = function() os.execute("kill -SEGV \$PPID") end,
  >   raise = function() return nil + 1 end,
  >   hog = function() return string.rep("x", 1 << 29) end,
  >   flood = function() for line = 1, 20000 do slurm.log_info("noise"); print("noise") end end,
  > }
  > function slurm_job_submit(job)
  >   if moods[job.name] then moods[job.name]() end
  >   job.comment = "first"
  >   return slurm.SUCCESS
  > end
  > function slurm_job_modify(request) return slurm_job_submit(request) end
  > EOF
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > JobSubmitPlugins=lua
  > LuaTimeout=120
  > EOF
  $ submit() { as alice sbatch -Q -H "$@" --wrap true 2>&1 | sed '/submission failed/d'; }

While one call waits, commands are answered, and other jobs pass the filter and run.

  $ submit -J wait & eventually 'test -e waiting'
  $ as bob srun -Q echo ran; squeue -h -t all -o '%j %k'
  ran
  echo first
  $ touch go; wait; squeue -h -o '%j %k'
  wait first

A submission that a restart interrupts is made once.

  $ rm waiting go; submit -J wait & eventually 'test -e waiting'
  $ cluster kill controller; touch go; cluster start controller; wait; squeue -h -n wait | wc -l
  2

Errors, crashes and floods.

  $ for mood in exit crash raise hog flood; do submit -J $mood; done
  sbatch: error: job_submit.lua crashed or exited
  sbatch: error: job_submit.lua crashed or exited
  sbatch: error: job_submit.lua failed: job_submit.lua:8: attempt to perform arithmetic on a nil value
  sbatch: error: job_submit.lua failed: it needed more than 256 MiB
  $ grep -c noise $CLUSTER_DIR/run/log/controller.log
  1000

An edit counts at once. One that is broken leaves the last version in use.

  $ sed -i 's/"first"/"second"/' $CLUSTER_DIR/job_submit.lua; submit -J edited
  $ cp $CLUSTER_DIR/job_submit.lua good; echo 'not Lua' >>$CLUSTER_DIR/job_submit.lua; submit -J broken
  $ submit -J exit >/dev/null; submit -J afresh; squeue -h -n edited,broken,afresh -S i -o '%j %k'
  edited second
  broken second
  afresh second
  $ grep -m1 -o 'the last version that worked stays in use: job_submit.lua:' $CLUSTER_DIR/run/log/controller.log
  the last version that worked stays in use: job_submit.lua:

A call that outlasts LuaTimeout is killed, with what it has started.

  $ cp good $CLUSTER_DIR/job_submit.lua; sed -i 's/^LuaTimeout=.*/LuaTimeout=2/' $SLURM_CONF; scontrol reconfigure
  $ submit -J loop >loop & submit -J hang >hang & as alice scontrol update JobId=2 JobName=loop 2>&1 | grep -o 'job_submit.*s$'; wait
  job_submit.lua took more than 2 s
  $ cat loop hang; eventually "! grep -s '^State:.S' /proc/$(cat sleeper)/status"
  sbatch: error: job_submit.lua took more than 2 s
  sbatch: error: job_submit.lua took more than 2 s
  $ squeue -h -S i -o %j | xargs
  wait wait flood edited broken afresh
