job_submit.lua: what it can read, set and look up, beyond the recorded scenarios. A job's comment is the code to run.

  $ printf '\xef\xbb\xbf#!/usr/bin/lua\r\n' >$CLUSTER_DIR/job_submit.lua
  $ sed 's/$/\r/' >>$CLUSTER_DIR/job_submit.lua <<'EOF'
  > function say(...)
  >   local words = table.pack(...)
  >   for at = 1, words.n do words[at] = tostring(words[at]) end
  >   slurm.log_user("%s", table.concat(words, " "))
  > end
  > function slurm_job_submit(...)
  >   job, partitions, uid = ...
  >   return assert(load(job.comment or ""))() or slurm.SUCCESS
  > end
  > function slurm_job_modify(...)
  >   job, record, partitions, uid = ...
  >   return assert(load(record.extra or ""))() or slurm.SUCCESS
  > end
  > EOF
  $ printf '#!/bin/sh\necho $SPANK_TIER >%s/area/tier\n' $CLUSTER_DIR | install -m 755 /dev/stdin $CLUSTER_DIR/prolog
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=8000 Features=ib Gres=gpu:2
  > GresTypes=gpu
  > Licenses=cad:4
  > PartitionName=main Nodes=ALL Default=YES MaxTime=120 DefaultTime=30
  > PartitionName=bio Nodes=n2 AllowGroups=biology
  > PartitionName=long Nodes=n2 MaxTime=2-0
  > DefMemPerCPU=100
  > AllowSpecResourcesUsage=YES
  > AccountingStorageType=accounting_storage/slurmdbd
  > JobSubmitPlugins=lua
  > SlurmUser=carol
  > ScronParameters=enable
  > Prolog=prolog
  > EOF
  $ sacctmgr -iQ add account lab; sacctmgr -iQ add qos fast Priority=70
  $ sacctmgr -iQ add user alice Account=lab QOS=fast,normal DefaultQOS=fast
  $ try() { as alice sbatch --comment="$1; return slurm.ERROR" "${@:2}" --wrap true 2>&1 | sed '$d; s/^sbatch: error: //'; }
  $ held() { scontrol show job $(as alice sbatch --parsable -H --comment="$1" "${@:2}" --wrap true); }

H1: min_cpus follows --ntasks-per-node. H2: core_spec can be read and set.

  $ try 'say(job.min_cpus, job.core_spec)' -N2 --ntasks-per-node=3 -c2 -S1
  12 1
  $ held 'job.core_spec = 2' | field CoreSpec
  CoreSpec=2

Reading.

  $ try 'say(job.user_name, job.user_id == uid, job.default_account, job.default_qos, job.no_such_field)'
  alice true lab fast nil
  $ try 'say(job.tres_per_node, job.gres, job.cpus_per_tres, job.mem_per_tres)' --gres=gpu:2 --cpus-per-gpu=3 --mem-per-gpu=1G
  gres/gpu:2 gres/gpu:2 gres/gpu:3 gres/gpu:1024
  $ try 'say(job.nice - slurm.NICE_OFFSET, job.mail_type == slurm.MAIL_JOB_END, job.bitflags & slurm.SPREAD_JOB ~= 0)' --nice=5 --mail-type=END --spread-job
  5 true true
  $ try 'say(job.pn_min_memory == slurm.NO_VAL64, job.shared == slurm.NO_VAL16, job.time_limit == slurm.INFINITE)' -t 0
  true true true
  $ try 'say(job.script:match("[^\n]*"), job.het_job_offset == slurm.NO_VAL, slurm.time_str2mins("1-01:00:00"), slurm.CLUSTER_NAME)'
  #!/bin/sh true 1500 test
  $ try 'say(job.cpu_freq_min, job.cpu_freq_max, job.cpu_freq_gov, job.tres_freq, job.std_in)' --cpu-freq=1000-high:ondemand --gpu-freq=low
  1000 2147483651 2214592512 gpu:low /dev/null
  $ try 'say(partitions.main.default_time, partitions.long.max_time, partitions.long.total_nodes, partitions.bio)'
  30 2880 1 nil

It runs as SlurmUser, and may ask the controller, by itself or with a command.

  $ scontrol -Q create reservation=upkeep Users=bob Nodes=n1 StartTime=now+1day Duration=45 >/dev/null
  $ try 'for id, other in pairs(slurm.jobs) do say(id, other.user_name, other.job_state, other.partition) end'
  1 alice 0 main
  $ try 'local r = slurm.reservations.upkeep; say(r.users, r.duration, slurm.jobs[7], slurm.get_qos_priority("fast"))'
  bob 45 nil 70
  $ try "say(io.popen('id -un'):read(), io.popen('$CLUSTER_DIR/bin/squeue -ho %i'):read())"
  carol 1

Setting.

  $ held 'job.min_nodes, job.num_tasks, job.cpus_per_task, job.min_mem_per_cpu = 2, 2, 8 / 2, "300"' --mem=1G |
  >   field NumNodes NumTasks CPUs/Task MinMemoryCPU
  NumNodes=2
  NumTasks=2
  CPUs/Task=4
  MinMemoryCPU=300M
  $ held 'job.gres, job.licenses, job.features, job.qos, job.shared, job.requeue = "gpu:1", "cad:2", nil, "normal", 0, 0' -C absent |
  >   field TresPerNode Licenses Features QOS OverSubscribe Requeue
  TresPerNode=gres/gpu:1
  Licenses=cad:2
  Features=(null)
  QOS=normal
  OverSubscribe=NO
  Requeue=0
  $ as alice sbatch -Q --wait -o out --comment='job.script = "#!/bin/sh\necho $A ${HOME-gone}"
  >   job.environment.A, job.environment.HOME, job.spank_job_env.TIER = 7, nil, "gold"' --wrap false; cat out tier
  7 gone
  gold

What it sets is checked as if the user had asked for it. A field that cannot be set is only logged.

  $ as alice sbatch --comment='job.partition = "absent"' --wrap true 2>&1 | tail -1
  sbatch: error: Batch job submission failed: Invalid partition name specified
  $ try 'job.num_tasks = -1'
  job_submit.lua failed: *num_tasks takes a number that is not negative (glob)
  $ held 'job.user_id = 0' | grep -o 'UserId=[a-z]*'; grep -c 'job_desc.user_id cannot be set' $CLUSTER_DIR/run/log/controller.log
  UserId=alice
  1

An error may be a name or its number, and a name that Sluice lacks still refuses.

  $ for code in slurm.ESLURM_INVALID_WCKEY 2048 slurm.ESLURM_NEVER_HEARD_OF; do as alice sbatch --comment="return $code" --wrap true; done
  sbatch: error: Batch job submission failed: Invalid wckey specification
  sbatch: error: Batch job submission failed: Invalid license specification
  sbatch: error: Batch job submission failed: Unspecified error
  [1]

--test-only shows what the script says, and a crontab's jobs pass through it.

  $ for result in SUCCESS ERROR; do as alice sbatch --test-only --comment="say('hello'); return slurm.$result" --wrap true 2>&1 | grep -v ' to start '; done
  sbatch: hello
  sbatch: error: hello
  allocation failure: Unspecified error
  $ printf '#SCRON --comment="job.name = tostring(job.cron_job)"\n@yearly true\n' >table; as alice scrontab table; squeue -h -n true -o %r
  BeginTime

Each component of a heterogeneous job is a call.

  $ code='--comment=say(job.het_job_offset, job.num_tasks)'; as alice sbatch -H --parsable "$code" -n1 : "$code" -n2 --wrap true >/dev/null
  sbatch: 0 1
  sbatch: 1 2

An update shows only what it changes, beside the job's record, and can be rewritten.

  $ id=$(as alice sbatch --parsable -H -t 20 --wrap true \
  >   --extra='say(job.time_limit, job.name, job.mail_type, record.time_limit, record.tres_fmt_req_str); job.time_limit = 10; job.admin_comment = "cut"')
  $ as alice scontrol update JobId=$id TimeLimit=15; scontrol show job $id | field TimeLimit AdminComment
  scontrol: 15 nil 65534 20 cpu=1,mem=100M,node=1,billing=1
  TimeLimit=00:10:00
  AdminComment=cut

A release is an update too.

  $ id=$(as alice sbatch --parsable -H --wrap true --extra='if job.priority == slurm.INFINITE then return slurm.ESLURM_ACCESS_DENIED end')
  $ as alice scontrol release $id 2>&1 | grep -o 'Access.*denied'; squeue -h -j $id -o %r
  Access/permission denied
  JobHeldUser

The other filters run in their order.

  $ sed -i 's/^JobSubmitPlugins=.*/JobSubmitPlugins=all_partitions,lua,require_timelimit/' $SLURM_CONF; scontrol reconfigure
  $ try 'say(job.partition)'
  main,long
  $ as alice sbatch --wrap true
  sbatch: error: Batch job submission failed: Time limit specification required, but not provided
  [1]
  $ held 'job.time_limit = 5' | field TimeLimit
  TimeLimit=00:05:00
