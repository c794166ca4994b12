Filters in the commands: cli_filter.lua and users' defaults. A job's comment is the code to run.

  $ cat >$CLUSTER_DIR/filter.lua <<'EOF'
  > if os.getenv("MARK") then io.open(os.getenv("MARK"), "w"):close() end
  > function slurm_cli_setup_defaults(options) options.time = "20"; return slurm.SUCCESS end
  > function slurm_cli_pre_submit(...)
  >   options, offset = ...
  >   return assert(load(options.comment or ""))() or slurm.SUCCESS
  > end
  > function slurm_cli_post_submit(offset, job, step)
  >   if after then after(offset, job, step) end
  >   return slurm.SUCCESS
  > end
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > CliFilterPlugins=lua,user_defaults
  > CliFilterParameters=cli_filter_lua_path=$CLUSTER_DIR/filter.lua
  > ScronParameters=enable
  > LuaTimeout=2
  > EOF
  $ try() { as alice sbatch -Q -H --comment="$1" "${@:2}" --wrap true; }

Options are read and set by their long names.

  $ try 'print(options.type, options.time, options.mem, options.exclusive, options.hold, options.partition,
  >   options.tmp, options.requeue); options.tmp = nil' -t 90 --mem=512 --tmp=2048 --no-requeue -p main | xargs
  sbatch 01:30:00 512 unset set main 2G no-requeue
  $ try 'options.ntasks, options["job-name"], options.mem, options["no-such"] = 2, "renamed", nil, 1' --mem=1T
  $ scontrol show job 2 | field JobName NumTasks MinMemoryCPU
  JobName=renamed
  NumTasks=2
  MinMemoryCPU=100M
  $ try 'options.ntasks = "many"'
  sbatch: error: Invalid numeric value "many" for --ntasks.
  [1]
  $ as alice srun -Q -J 'a"b' --comment='print(slurm.json_cli_options(options)); return slurm.ERROR' echo hi 2>/dev/null |
  >   jq -c '[."job-name", .time, .argv]'
  ["a\"b","00:20:00",["echo","hi"]]
  $ SLURM_JWT=secret SBATCH_QOS=high try 'print(slurm.json_env()); return slurm.ERROR' 2>/dev/null | jq -c '[.SBATCH_QOS, .SLURM_JWT]'
  ["high",null]

What is stored for a component comes back after the submission.

  $ code='--comment=slurm.cli_store(offset, options.ntasks); function after(at, job) print(at, job, slurm.cli_retrieve(at)) end'
  $ as alice sbatch -Q -H "$code" -n1 : "$code" -n2 --wrap true | tr '\t' ' '
  0 3 1
  1 4 2

A step takes no defaults.

  $ as alice salloc -Q -t 5 srun --comment='print(options.time)' true
  nil

A user's own defaults give way to the user's options.

  $ mkdir .slurm; printf '\xef\xbb\xbf# mine\r\njob-name = usual\r\n\r\nsbatch:*:mem=300\r\nsrun:*:mem=200\r\n*:other:qos=none\r\n' >.slurm/defaults
  $ for more in '' '-J own --mem-per-cpu=50'; do squeue -h -o '%j %m' -j $(as alice env HOME=$PWD sbatch --parsable -H $more --wrap true); done
  usual 300M
  own 50M

H3: only the commands that submit load the script.

  $ echo '@daily true' >table
  $ for command in squeue sinfo sacct sprio 'scontrol show job' 'scancel 1' 'sbatch -H --wrap true' 'srun true' 'salloc true' 'scrontab table'; do
  >   MARK=loaded.${command%% *} as alice $command >/dev/null 2>&1
  > done; ls loaded.* | xargs
  loaded.salloc loaded.sbatch loaded.scrontab loaded.srun

A script that fails or is cut off refuses the job. Once the job exists, it cannot fail the command.

  $ try 'error("no luck", 0)'
  sbatch: error: cli_filter.lua failed: no luck
  sbatch: error: cli_filter plugin terminated with error
  [1]
  $ try 'while true do end' -J never & try 'os.execute("sleep 600")' -J never 2>&1 | cat; wait; squeue -h -n never
  sbatch: error: cli_filter.lua took more than 2 s
  sbatch: error: cli_filter.lua took more than 2 s
  $ try 'function after() os.exit(3) end' -J kept; squeue -h -n kept -o %j
  kept
