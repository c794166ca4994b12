"""Which jobs a limit refuses, which it keeps waiting, and for what reason."""
import readers
from case import Family, Probe
from choices import options

LIMITS = {
    "MaxJobs": "1 2", "MaxSubmitJobs": "1 2", "GrpJobs": "1", "GrpSubmitJobs": "2", "MaxWall": "10 45",
    "MaxTRES": "cpu=2 node=1 mem=500", "GrpTRES": "cpu=3 node=1 mem=1200", "MaxTRESPerNode": "cpu=1 mem=500",
    "MaxTRESMins": "cpu=50", "GrpTRESRunMins": "cpu=70",
}
QOS_LIMITS = LIMITS | {
    "MaxTRESPerUser": "cpu=2 node=1", "MaxTRESPerAccount": "cpu=2", "MinTRESPerJob": "cpu=2", "MaxJobsPerAccount": "1",
}
REQUESTS = ["", "", "-n2", "-N2", "-c3", "--mem=1G", "-t 5", "-t 60"]
RESTORE = """
clear_queue
for subject in 'account science' 'qos high'; do sacctmgr -i modify $subject set $(cat $CLUSTER_DIR/undo) || true; done
"""


def undoing(limit):
    name, _, value = limit.partition("=")
    return f"{name}={value.split('=')[0]}=-1" if "=" in value else f"{name}=-1"


def generate(random):
    subject, limit = random.choice([("account science", options(random, LIMITS, 1, 1)),
                                    ("qos high", options(random, QOS_LIMITS, 1, 1))])
    yield Probe(f"echo {undoing(limit)} >$CLUSTER_DIR/undo; sacctmgr -i modify {subject} set {limit} && sleep 0.5",
                readers.nothing, needed=True)
    for name in "ABC":
        # Each is dealt with before the next, since Slurm tries waiting jobs only in passes.
        yield Probe(f"submit {name} as alice sbatch -A science -q high {random.choice(REQUESTS)} -J {name} "
                    "--wrap 'exec sleep 600' && soon '[[ $(squeue -h -o %T%r) != *PENDINGNone* ]]'", changes=True)
    yield Probe("squeue -h -S j -o '%T|%r|%l'", readers.columns("state", "reason", "limit"))


FAMILY = Family("limits", generate, after_each=RESTORE)
