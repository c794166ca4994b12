"""sacctmgr's changes to accounts, users and QOS, what it says of them, and how they show."""
import readers
from case import Family, Probe
from choices import options, some, value

LIMITS = {
    "MaxJobs": "2 0 -1 ! x", "MaxSubmitJobs MaxSubmit": "5 -1", "MaxWall": "60 1-0 2:30:00 -1 ! x",
    "GrpJobs": "3 -1", "GrpSubmitJobs": "9", "GrpWall": "600",
    "GrpTRES": "cpu=8 cpu=4,mem=2G gres/gpu=2 node=1 cpu=-1 ! nope=1", "GrpTRESMins": "cpu=1000",
    "MaxTRES MaxTRESPerJob": "cpu=2 mem=1500M,node=2", "MaxTRESPerNode": "cpu=2", "Priority": "7 -1",
}
ASSOCIATION_KEYS = LIMITS | {
    "Fairshare": "5 parent -1 ! x", "QOS": "high normal,low ! nope", "QOS+": "high", "QOS-": "normal",
    "DefaultQOS": "normal ! nope",
}
ACCOUNT_KEYS = {"Description": "'A team'", "Organization": "Campus", "Parent": "bio science ! nope"}
QOS_KEYS = LIMITS | {
    "Flags": "DenyOnLimit NoDecay,OverPartQOS ! nope", "UsageFactor": "2 0.5", "Preempt": "low ! nope",
    "MaxTRESPerUser": "cpu=4", "MaxJobsPerUser": "3", "MinTRESPerJob": "cpu=2", "GraceTime": "30",
    "PreemptMode": "cancel requeue ! nope", "Description": "Mine",
}
LIMIT_FIELDS = "MaxJobs MaxSubmit MaxWall GrpJobs GrpSubmit GrpWall GrpTRES GrpTRESMins MaxTRES MaxTRESPerNode Priority"
ASSOCIATION_FIELDS = f"Account User Partition ParentName Share QOS DefaultQOS {LIMIT_FIELDS}".split()
QOS_FIELDS = f"Name Flags UsageFactor Preempt MaxTRESPU MinTRES GraceTime PreemptMode {LIMIT_FIELDS}".split()
SHOWN = {
    "account team": "Account Descr Org", "account team withassoc": "Account User Share QOS MaxJobs",
    "user bob": "User DefaultAccount AdminLevel", "user bob withassoc": "User Account Partition Share MaxWall",
    "assoc tree account=team": "Cluster Account User Share GrpTRES", "qos mine": " ".join(QOS_FIELDS),
}
RESTORE = """
sacctmgr -i modify user bob set DefaultAccount=lab || true
sacctmgr -i delete user bob account=team || true
sacctmgr -i delete account team || true
sacctmgr -i delete qos mine || true
"""


def change(random):
    return random.choice([
        f"add user bob account=team {options(random, ASSOCIATION_KEYS | {'Partition': 'main main,short'}, 0, 2)}",
        f"modify account team set {options(random, ASSOCIATION_KEYS | ACCOUNT_KEYS, 1, 2)}",
        f"modify user where name=bob account=team set {options(random, ASSOCIATION_KEYS, 1, 2)}",
        f"modify qos mine set {options(random, QOS_KEYS, 1, 2)}",
        value(random, "'delete user bob account=team' 'add account team' 'modify user bob set DefaultAccount=team' "
                      "'add qos mine' ! 'delete account nope' 'modify qos nope set Priority=1' 'add user bob'"),
    ])


def generate(random):
    yield Probe(f"sacctmgr -i add account team {options(random, ASSOCIATION_KEYS | ACCOUNT_KEYS, 0, 2)}",
                readers.nothing, needed=True)
    yield Probe(f"sacctmgr -i add qos mine {options(random, QOS_KEYS, 0, 2)}", readers.nothing, needed=True)
    if random.random() < 0.5:
        yield Probe("sacctmgr -i add user bob account=team", readers.nothing, needed=True)
    for _ in range(random.randint(1, 2)):
        yield Probe(f"sacctmgr -i {change(random)}", readers.nothing, changes=True)
    yield Probe(f"sacctmgr -nP show assoc account=team format={','.join(ASSOCIATION_FIELDS)} | sort",
                readers.columns(*ASSOCIATION_FIELDS))
    yield Probe(f"sacctmgr -nP show qos mine format={','.join(QOS_FIELDS)}", readers.columns(*QOS_FIELDS))
    subject = random.choice(list(SHOWN))
    fields = [field + random.choice(["", "", "%12", "%-8"]) for field in some(random, SHOWN[subject], 1, 3)]
    yield Probe(f"sacctmgr {random.choice(['', '-p', '-n'])} show {subject} format={','.join(fields)}",
                readers.lines_in_any_order)


FAMILY = Family("accounts", generate, after_each=RESTORE)
