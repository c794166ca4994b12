"""scontrol's changes to a waiting or a running job, by its owner, another user or root."""
import readers
from case import Family, Probe
from choices import options

KEYS = {
    "TimeLimit": "10 20:00 1:00:00 +5 -5 ! 3-0 x UNLIMITED",
    "TimeMin": "5 ! 600 x",
    "JobName Name": "other 'two words'",
    "Comment": "note ''",
    "Partition": "short smt main,short ! nope",
    "Account": "science ! bio nope",
    "QOS": "high low ! nope",
    "NumNodes": "1 2 1-2 ! 9 x",
    "NumTasks": "1 3 ! 99 x",
    "NumCPUs": "2 4 ! 99",
    "CPUsPerTask": "2 ! 9",
    "MinCPUsNode": "2 ! 9",
    "MinMemoryNode": "200 2000 ! 99999 x",
    "MinMemoryCPU": "200 ! 99999",
    "Features": "ssd ib&big '' ! nope",
    "ReqNodeList": "n2 n[1-2] '' ! n9",
    "ExcNodeList": "n3 '' ! n9",
    "Licenses": "matlab:2 '' ! nope matlab:9",
    "Nice": "10 0 ! -10 x",
    "Priority": "0 5 99999 ! x",
    "Requeue": "0 1",
    "StartTime": "2092-01-02 2093-01-02T03:04 ! x",
    "Deadline": "2095-01-01 ! x",
    "Dependency": "singleton '' ! afterok:1 x",
    "MailType": "END ALL ! x",
    "MailUser": "bob",
    "StdOut": "/tmp/other",
    "WorkDir": "/tmp",
    "OverSubscribe": "yes no",
    "Contiguous": "yes no",
    "Gres": "gpu:0 ! gpu:1 nope:1",
    "ArrayTaskThrottle": "2",
    "NoSuchKey": "1",
}
WAITING = ["", "-N2", "-n2 -c2", "--mem=1G", "-t 20 -C ib", "-H"]


def generate(random):
    running = random.random() < 0.25
    start = "" if running else f"--begin=2091-01-01 {random.choice(WAITING)}"
    yield Probe(f"submit J as alice sbatch {start} --wrap 'exec sleep 600'"
                + " && soon '[[ $(squeue -h -s -j $J) ]]'" * running, needed=True)
    for _ in range(random.randint(1, 2)):
        user = random.choices(["alice", "root", "bob"], [6, 6, 1])[0]
        if random.random() < 0.2:
            verb = random.choice(["hold", "uhold", "release", "top"] + ["requeue", "requeuehold"] * (not running))
            yield Probe(f"as {user} scontrol {verb} $J", changes=True)
        else:
            yield Probe(f"as {user} scontrol update JobId=$J {options(random, KEYS, 1, 1)}", changes=True)
        yield Probe("scontrol show job $J", readers.record)


FAMILY = Family("updates", generate)
