"""Filters, formats and orders of the commands that list things, on one fixed set of jobs."""
import readers
from case import Family, Probe
from choices import options, some

JOBS = """
submit A as alice sbatch -J done -w n1 -n2 --comment=note --wrap 'srun true; srun -n1 -J part false; true'; ended $A
submit B as bob sbatch -J failed -p short -w n2 --mem=1G --wrap 'exit 3'; ended $B
submit C as carol sbatch -J dropped -t 5 -w n3 --wrap 'exec sleep 9999'
soon '[[ -e slurm-$C.out ]]'; as carol scancel $C; ended $C
submit D as alice sbatch -J wide -w n[1-2] -n4 -c2 -t 1-0 -q high -L matlab:2 -C ib --wrap 'exec sleep 9999'
submit E as carol sbatch -J gpus -p gpu -w g1 --gres=gpu:t4:1 --mem=1500 --wrap 'exec sleep 9999'
submit F as bob sbatch -J a-rather-long-name -p smt -w t1 -c4 -t 90 --wrap 'exec sleep 9999'
soon '[[ $(squeue -h -s | wc -l) == 3 ]]'
submit G as alice sbatch -J sweep -A science -H -a 1-5%2 --wrap true
submit H as bob sbatch -J after -d afterok:$D -q low -t 10 --mem-per-cpu=2G --wrap true
submit I as carol sbatch -J later -p short -b 2091-01-01 --nice=50 -x n2 --wrap true
submit J as alice sbatch -J blocked -w n[1-2] -n6 -t 2:00:00 --wrap true
scontrol update NodeName=t2 State=DRAIN Reason='bad fan'
scontrol update NodeName=g2 State=DOWN Reason=gone
soon '[[ $(squeue -h -j $J -o %r,%S) == Resources,2* && $(sacct -a -n -X -j $J) ]]'
recorded $A,$B,$C
soon '[[ $(sacct -a -n -s R | wc -l) == 6 ]]'
"""
RESTORE = """
clear_queue
scontrol update NodeName=t2,g2 State=RESUME
soon '[[ $(sinfo -h -n t2,g2 -p smt,gpu -o %t | sort -u) == idle ]]'
"""
USERS = "alice bob alice,carol root ! nobody-here"
PARTITIONS = "main short gpu,smt ! nope"
ACCOUNTS = "lab bio,science LAB ! nope"
JOB_LISTS = ["-j $D", "-j $G", "-j ${G}_2", "-j $A,$H,$J", "-j $B", "-j $D.batch", "-j 1", "-j x"]

SQUEUE_FILTERS = {
    "-u --user": USERS, "-p --partition": PARTITIONS, "-A --account": ACCOUNTS, "-q --qos": "high normal,low",
    "-t --states": "PD R all pending,running CD,F CA ! nope", "-n --name": "wide sweep,after ! nope",
    "-w --nodelist": "n1 n[2-3],g1 ! n9", "-L --licenses": "matlab", "-r --array": "", "--me": "", "-a": "", "-h": "",
}
SQUEUE_LETTERS = "a A B c C d D E f F g h H i I j J k K l m n N O p P q Q r R t T u v w W x X y Y z Z b"
SQUEUE_FIELDS = """Account ArrayJobID ArrayTaskID BatchFlag BatchHost Cluster Comment Contiguous cpus-per-task Deadline
Dependency DerivedEC EligibleTime EndTime exit_code Feature GroupName JobArrayID JobID Licenses MaxCPUs MaxNodes MinCpus
MinMemory MinTime MinTmpDisk Name Nice NodeList NTPerNode NumCPUs NumNodes NumTasks OverSubscribe Partition PriorityLong
QOS Reason ReasonList ReqNodes Requeue Reservation RestartCnt StartTime State StateCompact StdErr StdIn StdOut
SubmitTime TimeLimit tres-alloc tres-per-node tres-per-task UserName WCKey WorkDir"""
SINFO_FILTERS = {
    "-p --partition": PARTITIONS, "-n --nodes": "n1 n[2-3],t1 g[1-2] ! n9", "-N --Node": "", "-e --exact": "",
    "-t --states": "idle alloc mix down drain idle,mix drained ! nope", "-h": "", "-r": "", "-d": "", "-a": "",
}
SINFO_LETTERS = "a A b B c C d D E f F g G h I l L m M N p P r R s S t T u w X Y z Z"
SINFO_FIELDS = """AllocMem AllocNodes Available Cores CPUs CPUsState DefaultTime Disk Features features_act Gres
Groups MaxCPUsPerNode Memory NodeAI NodeAIOT NodeList Nodes OverSubscribe Partition PartitionName PreemptMode
PriorityJobFactor PriorityTier Reason Root Size SocketCoreThread Sockets StateCompact StateComplete StateLong Threads
Time User Weight"""
SACCT_FILTERS = {
    "-u --user": USERS, "-r --partition": PARTITIONS, "-A --accounts": ACCOUNTS, "-q --qos": "high normal,low",
    "-s --state": "R PD CD F,CA running ! nope", "--name": "done wide,failed", "-N --nodelist": "n1 n[2-3],g1",
    "-g --group": "physics biology", "-i --nnodes": "1 2-3", "-I --ncpus": "1 2-8", "-X --allocations": "",
    "-S --starttime": "now-1hour 2020-01-01 ! x", "-E --endtime": "now 2091-01-01 ! x", "-D": "", "-n": "",
    "-k": "60", "-K": "60",
}
SACCT_FIELDS = """Account AllocCPUS AllocNodes AllocTRES Cluster Comment Constraints DerivedExitCode ExitCode GID Group
JobID JobIDRaw JobName NCPUS NNodes NodeList NTasks Partition Priority QOS ReqCPUS ReqMem ReqNodes ReqTRES Reservation
State Timelimit TimelimitRaw UID User WCKey"""
SSHARE_FILTERS = {"-A --accounts": ACCOUNTS, "-u --users": USERS, "-a": "", "-U": "", "-n": "", "-p": "", "-P": ""}
NARROW = ["1", "4", ".4", ".7"]


def width(random):
    return random.choice(["", "", "", "16", ".16"])


def by_letters(random, command, letters, then=""):
    chosen = some(random, letters, 1, 4)
    return Probe(f"{command} -o '{'|'.join(f'%{width(random)}{letter}' for letter in chosen)}'{then}",
                 readers.columns(*(f"%{letter}" for letter in chosen)))


def by_names(random, command, fields, then=""):
    chosen = some(random, fields, 1, 4)
    layout = ",".join(f"{name}:{random.choice(['', '', '60', '.60'])}|" for name in chosen)
    return Probe(f"{command} -O '{layout}'{then}", readers.columns(*chosen))


def order(random, letters):
    return ",".join(random.choice(["", "", "-", "+"]) + letter for letter in some(random, letters, 1, 2))


def job_list(random):
    return random.choice(JOB_LISTS) if random.random() < 0.3 else ""


def squeue(random):
    yield Probe(f"as alice squeue {options(random, SQUEUE_FILTERS, 0, 2)} {job_list(random)} -o '%i %j'")
    yield Probe(f"squeue -o %j -S {order(random, 'C D G i j l m p P Q t T u')},i")
    narrow = " ".join(f"%{random.choice(NARROW)}{letter}" for letter in some(random, "j u P", 1, 3))
    yield Probe(f"squeue -o '{narrow}'")
    yield by_letters(random, "squeue -t all -S i", SQUEUE_LETTERS)
    yield by_names(random, "squeue -t all -S i", SQUEUE_FIELDS)


def sinfo(random):
    yield Probe(f"sinfo {options(random, SINFO_FILTERS, 0, 2)} {random.choice(['', '', '-s', '-R'])}",
                readers.lines_in_any_order)
    yield Probe(f"sinfo {random.choice(['', '-s', '-e', '-p main,gpu'])}")
    yield Probe(f"sinfo -N -o '%N %P' -S {order(random, 'c d f m P R t w')},N,P")
    yield by_letters(random, "sinfo", SINFO_LETTERS, " | sort")
    yield by_names(random, "sinfo", SINFO_FIELDS, " | sort")  # Nothing orders lines of one partition and state.


def sacct(random):
    yield Probe(f"sacct -a {options(random, SACCT_FILTERS, 0, 2)} {job_list(random)} -P -o JobID")
    fields = some(random, SACCT_FIELDS, 1, 4)
    units = random.choice(["", "", "--units=G", "--units=M", "--noconvert"])
    yield Probe(f"sacct -a -P {units} -o {','.join(fields)}", readers.columns(*fields))
    yield Probe(f"sacct -j $A -o {random.choice(SACCT_FIELDS.split())}{random.choice(['', '%5', '%-14', '%30'])}")


def priorities(random):
    filters = options(random, {"-u --user": USERS, "-p --partition": PARTITIONS, "-h": "", "-n": "", "-w": ""}, 0, 2)
    yield Probe(f"sprio {filters}")
    yield by_letters(random, "sprio", "i u r N p P q Q Y")
    yield Probe(f"as alice sshare {options(random, SSHARE_FILTERS, 0, 2)} "
                f"-o Account,{','.join(some(random, 'User RawShares NormShares Cluster Partition', 1, 3))}")


def generate(random):
    for command in squeue, sinfo, sacct, priorities:
        yield from command(random)


FAMILY = Family("listings", generate, before_all=JOBS, after_each="", after_all=RESTORE)
