"""The differences that are understood, by their cause. Any other fails a run."""
from explanation import Explanation as Row

ABSENT = r"^\(absent\)$"
TAKEN, REFUSED = r"^0", r"^[1-9]"
LAYOUT = "rows|status|refusal|Num(CPUs|Tasks)|SLURM_(.*CPUS.*|NPROCS|NTASKS.*|.*TASKS_PER_NODE|PROCID|LOCALID|GTIDS)"
NODES = "(SLURM_(JOB_|STEP_)?NODELIST|NodeList|SLURMD_NODENAME|SLURM_TOPOLOGY_ADDR)"


def having(*patterns):
    """Matches where all of them do, in any order."""
    return "^" + "".join(f"(?=.*(?:{pattern}))" for pattern in patterns)


# The two clusters are set up differently, or the value follows the clock or the host.
CIRCUMSTANCE = [
    Row("It names the host, a process or the launcher's set-up",
        "AllocNode:Sid|NodeAddr|NodeHostName|Port|Version|SLURM_(REST_URL|LAUNCH_NODE_IPADDR|SRUN_COMM_HOST)"),
    Row("It is measured", "CPULoad|FreeMem|RunTime|Scheduler|LastBusyTime"),
    Row("Slurm looks at a waiting job only in its next pass", "Reason", slurm="^None$", commands="--begin|-b "),
    Row("Slurm looks at a waiting job only in its next pass", "Dependency", slurm="^singleton.unfulfilled"),
    Row("Slurm marks a resumed node as silent until it next pings it", "state|State|BootTime|SlurmdStartTime",
        slurm=r"\*|NOT_RESPONDING|^None$", commands="NodeName="),
    Row("Slurm records a cancelled job before its script has died", "ExitCode", slurm="; 0:0 ; 0:15",
        sluice="; 0:15 ; 0:15", commands="sacct"),
    Row("Nodes of equal weight are equally good", NODES, commands=having(" -w n2 ", r"-[nN] \d")),
]

# Sluice does what the manuals of 26.05 say, or what tests/conformance has recorded.
NEWER = [
    Row("26.05 has more fields", "AllocTRES|ReqTRES|Exclusive|LicensesAlloc|SubmitLine|ResumeAfterTime|ExclusiveTopo|"
        "MaxCPUsPerSocket|AllowedPartitions|QOS", slurm=ABSENT),
    Row("26.05 has dropped these fields", "TRES|Power|Watts|CapWatts|ExtSensors.*", sluice=ABSENT),
    Row("26.05 has more variables", "SLURM_(JOB_START_TIME|JOB_END_TIME|TRES_PER_TASK)", slurm=ABSENT),
    Row("26.05 has the reason RaisedSignal", "Reason", slurm="JobLaunchFailure", sluice="RaisedSignal"),
    Row("26.05 sorts by more fields", "status", slurm="Invalid sort specification", sluice=TAKEN),
    Row("The manuals promise none of these to a job",
        "SLURM_(NODE_ALIASES|WORKING_CLUSTER|LABELIO|HINT|PACK_SIZE|.*_PACK_GROUP_.)|SLURMD_TRES_BIND", sluice=ABSENT),
    Row("squeue(1), %h: OK is for a partition that oversubscribes, and USER is now under Exclusive",
        "OverSubscribe|%h", slurm="OK|USER", sluice="NO"),
    Row("squeue(1): an exit code is CODE:SIGNAL", "exit_code|DerivedEC", sluice=":"),
    Row("sacct(1): these count allocated CPUs, and a waiting job has none", "AllocCPUS|NCPUS", sluice="; 0$"),
    Row("sbatch(1): a TRES is gres/gpu, and -c is one too", "TresPer.*|(Cpus|Mem)PerTres|tres-per-.*|%b",
        sluice="gres/|cpu="),
    Row("sbatch(1): only an operator sets a priority", "status|refusal", sluice="permission denied",
        commands="--priority="),
    Row("sbatch(1): -n outweighs --ntasks-per-node, and with it gives the count of nodes", LAYOUT,
        commands=having(r"(-n |--ntasks=)\d", "--ntasks-per-node="), ends_case=True),
    Row("srun(1): --ntasks-per-node is for each node of a range", "rows|status",
        commands=having("srun.* -N 1-2", "srun.* --ntasks-per-node"), ends_case=True),
    Row("scontrol(1): only a privileged user changes a deadline", "status", slurm=TAKEN, sluice="permission denied",
        commands="alice scontrol update[^\n]*Deadline=[^\n]*$"),
    Row("sbatch(1): a node's shape outweighs --hint", "ReqB:S:C:T|Socks/Node|NtasksPerN:B:S:C",
        commands=having("--hint", "--cores-per-socket|--sockets-per-node")),
    Row("sbatch(1): a deadline is held against the partition's default time", "status", slurm=TAKEN,
        sluice="time limit is invalid", commands="--deadline"),
    Row("srun(1): an option outweighs a variable, and so --ntasks-per-node outweighs the job's tasks", "rows|status",
        commands=r"salloc .* (-n|--ntasks-per-node=)\d.* srun .*--ntasks-per-node=", ends_case=True),
    Row("steps/task-layout.t: a step cannot have more nodes than its job", "status", slurm="^0 .*can't run",
        sluice="Only allocated"),
    Row("steps/step-environment.t: a step inherits -c", LAYOUT, commands=r"salloc .* -c\d .*srun(?!.* -c )",
        ends_case=True),
    Row("scheduling/nodelist-and-exclude.t: a longer list than the job needs is a pool",
        "ReqNodeList|NumNodes|NumTasks|" + NODES,
        commands=having("-w |--nodelist=", r"(-[nN] |--ntasks=|--nodes=)1\b")),
    Row("scheduling/nodelist-and-exclude.t has this reason for nodes of another partition", "refusal",
        slurm="nodes not in this partition", sluice="node configuration is not available"),
    Row("jobs/scancel-filters.t: ending what is unknown or has ended succeeds", "status",
        slurm="^1$|^[1-9].*Invalid job id specified", sluice=TAKEN, commands="scancel"),
]

# 22.05 does what cannot be meant.
SLURM_QUIRKS = [
    Row("Slurm's scancel exits with an error's number, cut to a byte", "status", slurm=r"^2\d\d scancel",
        sluice="^1 scancel"),
    Row("Slurm takes a malformed value as some other", "status", slurm=TAKEN,
        sluice=r"Invalid (\S+ value|value for|--\S+ spec|feature spec|job array spec)|"
               r"invalid (host list|number of nodes)"),
    Row("Slurm passes a malformed value on, and the controller finds some fault", "status",
        slurm="^1 allocation failure", sluice="^255 .*Invalid --"),
    Row("Slurm drops an empty word from a directive", "status|refusal", commands="^script [^;]*'\"'\"''\"'\"'",
        ends_case=True),
    Row("Slurm's steps refuse --gres=none, which srun(1) describes", "status", slurm="Invalid Trackable",
        commands="--gres=none"),
    Row("Slurm's steps count the nodes that -x excludes", "status", slurm="explicitly excluded", sluice=TAKEN),
    Row("Slurm gives a step with -O all of the job's CPUs", "SLURM_CPUS_ON_NODE", commands="salloc .* srun .* -O"),
    Row("Beside -c, Slurm counts a step's tasks from all of the job's CPUs, whatever -N or -O says", "status|rows",
        commands=having("-I5 (-N2|-N3 --exclusive) timeout", "srun.* -c ", "srun.* -[NO] "), ends_case=True),
    Row("Slurm gives a step the job's count of nodes beside --relative", "status", slurm="--relative and SLURM_JOB",
        sluice=TAKEN),
    Row("Slurm gives a step on fewer nodes all of the tasks that --ntasks-per-node implied", "status",
        slurm="^1 .*can't honor --ntasks-per-node", sluice=TAKEN),
    Row("Slurm binds no GPU for a lone or a surplus task, and lets the job's GPU options outweigh a step's",
        "CUDA_VISIBLE_DEVICES|SLURM_(STEP_GPUS|GPUS_ON_NODE)", slurm=r"\d,\d|^[24]$|3$",
        commands="salloc .* srun .*(--gpu-bind=(single|map|per_task)|-G |--gpus-per-task)"),
    Row("Slurm's srun does not know the name of a job that it joins", "output", slurm=r"\(null\)", commands="%x"),
    Row("Slurm names a dependency when licences are lacking", "refusal", slurm="Job dependency", commands="-L "),
    Row("Slurm gives fewer CPUs than --mincpus beside -c or GPUs, and more beside a limit on each core", ".*",
        commands=r"--mincpus=3[^\n]* (-c 2|--gpus|--\w+-per-core)|(-c 2|-per-core=1)[^\n]* --mincpus=3",
        ends_case=True),
    Row("Slurm tells a step the job's memory, not its own", "SLURM_MEM_PER_.*", commands="salloc .* srun .*--mem"),
    Row("Slurm's squeue names a file that no task of a waiting array will write", "Std(Out|Err)", sluice="4294967294"),
    Row("Slurm's scontrol expands widths and %% otherwise than its nodes", "Std(Out|Err)", commands="%5j|%%j"),
    Row("Slurm counts one CPU for a waiting job with a range of nodes or --mincpus", "NumCPUs", slurm="^1$",
        commands=r"(-N |--nodes=)2-3|--mincpus"),
    Row("Slurm's scancel ends all of an array if some of its tasks are named beside other jobs", "output",
        sluice="job0002_", commands=r"scancel[^\n]*(\{B\}_\S+ \$|\$\S+ \$\{B\}_)"),
    Row("Slurm refuses a held job whose QOS allows more time than its partition", "status", sluice=TAKEN,
        slurm="partition configuration not available now", commands=having("short", "low")),
    Row("Slurm gives each component of a step the first one's count of tasks", "output",
        commands=having("--het-group=0,1", r"-w n1[^:]* -n \d[^:]* : -w n2(?!.* -n )")),
    Row("Slurm takes a count of nodes with a feature that the partition lacks", "status", slurm=TAKEN,
        commands=having(r"ib\*1", "(-p |--partition=)(gpu|smt)")),
    Row("Slurm's sacct finds no task of an array that waits", "output", commands=r"sacct [^\n]*\{G\}_2[^\n]*$"),
    Row("Slurm applies --units to a count of nodes", "ReqNodes", commands="--units"),
    Row("Slurm gives a created partition other defaults than a configured one", "DefMemPer(CPU|Node)|MinNodes",
        commands="scontrol create PartitionName"),
    Row("Slurm leaves a job's CPUs as they were when its size changes", "NumCPUs|MinCPUsNode",
        commands="update .*(NumTasks|NumNodes|CPUsPerTask|MinCPUsNode)="),
]

# Sluice differs on purpose.
DESIGN = [
    Row("Steps and salloc's command get all of the job's variables",
        "SLURM_(JOB_[UG]ID|JOB_USER|MEM_PER_.*|GPUS.*|NTASKS_PER_.*)", slurm=ABSENT, commands="srun|salloc"),
    Row("A step is told of a binding or a distribution only if it has one, so that a nested srun inherits no default",
        "SLURM_(CPU_BIND.*|DISTRIBUTION)", sluice=ABSENT),
    Row("A distribution is spelt as it was given", "SLURM_DISTRIBUTION", sluice="plane=|Pack"),
    Row("An empty text is an unset one", "JobName|Comment|Licenses|Features|ReqNodeList|ExcNodeList", slurm="^$"),
    Row("An empty text, or a time of 0, is an unset one", "status", sluice=TAKEN,
        commands="(-q |--qos=|-A |--account=)''|--time-min=0 "),
    Row("A job shows what it asked for", "MailUser|MailType", slurm=ABSENT),
    Row("A job shows what it asked for", "TimeMin|Switches", commands="--deadline|--switches"),
    Row("A job shows what it asked for", "Features|ReqNodeList", sluice=r"^(ib,big|n3,n1)$"),
    Row("--time-min may raise the default time limit", "status|refusal", slurm="Invalid time-min",
        commands="--time-min", ends_case=True),
    Row("A script's path is shown whole", "Command", slurm="^job.sh$|/sub/job.sh$", commands="-D |--chdir"),
    Row("Without a count of tasks, --gpus-per-task is for one on each node", "status",
        slurm="--gpus-per-task used without"),
    Row("An update that would keep a job from ever running is refused", "status", slurm=TAKEN,
        sluice="Node count specification|configuration is not available|More processors|time limit is invalid",
        commands="scontrol update JobId"),
    Row("An update that could have no effect is refused", "status", slurm=TAKEN,
        sluice="no longer pending|Invalid job array", commands="scontrol update JobId"),
    Row("A job's owner may change whatever the job could have asked for", "status", slurm="permission denied",
        sluice=TAKEN, commands="alice scontrol update JobId=.. OverSubscribe=[^\n]*$"),
    Row("A default time limit is cut to what limits allow, where Slurm lets the job wait for ever",
        "state|reason|limit", commands="set (MaxWall=10|MaxTRESMins)"),
    Row("A running job that is held shows no reason to wait", "Reason|EligibleTime", slurm="JobHeld|Unknown",
        commands=having("squeue -h -s", "scontrol u?hold")),
    Row("Nodes are filled one by one", "SLURM_TASKS_PER_NODE", commands=having("--exclusive", "--gpus-per-task")),
    Row("A job gets the most nodes of its range, with -G too", LAYOUT + "|NumNodes|SLURM_.*NODES|" + NODES,
        commands=having("-N 1-2", "-G "), ends_case=True),
    Row("The folders of an output file are made", "status|output", commands="nowhere/", ends_case=True),
    Row("CUDA is told to number GPUs as the node does", "CUDA_DEVICE_ORDER", slurm=ABSENT),
    Row("A job without a time limit of its own has that of its present partition", "TimeLimit|EndTime",
        commands="update .*Partition="),
    Row("A job's CPUs follow from its tasks, so NumCPUs changes those", "NumTasks", commands="update .*NumCPUs="),
    Row("A reservation takes more changes, and holders who share no account", "status", sluice=TAKEN,
        slurm="reservation: (Invalid account or|Requested operation not supported)"),
    Row("A reservation of licences needs no nodes", "status", slurm="Invalid node name", sluice=TAKEN,
        commands="create reservation .*Licenses="),
    Row("Each component has all variables, and the script has those of the first",
        "SLURM_(.*_HET_GROUP_.|CPUS_PER_TASK)", slurm=ABSENT, commands=" : -w n2"),
    Row("A range of tasks means those that the array still has", "status", sluice=TAKEN,
        slurm=r"^1 .*job\w+_\S+: (Invalid job id|Job has already finished)", commands="scontrol"),
    Row("Of a step's faults, a lack of GPUs is named only if nothing else is wrong", "refusal",
        commands="salloc .*--gpus-per-node=2 .*srun .*(-G 1|--gpus-per-task)"),
    Row("Nodes never outnumber tasks, after an update too", "NumNodes", commands="update .*NumTasks=1"),
    Row("The filters of scancel take lists", "output", commands=r"scancel[^\n]*(-p |--partition=)main,short"),
    Row("A filter of scancel passes over the jobs of others", "status", slurm=r"^2\d\d .*permission denied",
        sluice=TAKEN, commands="scancel"),
    Row("Options that do not conflict are taken together", "status", slurm="Conflicting options, -a and -p"),
    Row("Flags are in alphabetical order", "Flags|output", slurm="OverPartQOS,NoDecay|OverPartQOS,No\\+"),
    Row("A column has one header, by whatever name it is asked for", "output", sluice="Max(Jobs|Submit)PU",
        commands=r"show qos mine format=\S*Max(Jobs|Submit)\b\S*$"),
]

# Sluice falls short. docs/commands.md and docs/batch-jobs.md say so.
GAPS = [
    Row("A waiting job shows the nodes that it names, not an estimate from its CPUs", "NumNodes", sluice="^1$",
        commands=r"(-n |--ntasks=|NumTasks=|NumCPUs=)\d"),
    Row("A held job has no EligibleTime, and one with a later start has an AccrueTime", "EligibleTime|AccrueTime",
        commands="--begin|-b "),
    Row("A waiting job does not show the CPUs that MaxMemPerCPU adds", "%c|MinCpus|MinCPUsNode|CPUs/Task|NumCPUs",
        commands="short|squeue -t all"),
    Row("A job that has started shows those CPUs as asked for", "ReqCPUS|ReqTRES", commands="sacct -a -P"),
    Row("A job's CPUs include the threads that it leaves unused", "SLURM_(JOB_CPUS_PER_NODE|CPUS_ON_NODE)",
        commands=having("-p smt", "--hint|--threads-per-core")),
    Row("--gres=gpu sets the variable of --gpus-per-node", "SLURM_GPUS_PER_NODE", slurm=ABSENT, commands="--gres="),
]

EXPLANATIONS = CIRCUMSTANCE + NEWER + SLURM_QUIRKS + DESIGN + GAPS


def explanation_of(difference):
    return next((explanation for explanation in EXPLANATIONS if explanation.covers(difference)), None)
