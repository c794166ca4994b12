"""scontrol's changes to nodes, partitions and reservations, and how they show."""
import readers
from case import Family, Probe
from choices import options, value

NODE_KEYS = {
    "State": "DRAIN DOWN RESUME UNDRAIN IDLE FAIL drain ! nope ALLOCATED", "Reason": "broken 'two words'",
    "Comment": "note",
}
PARTITION_KEYS = {
    "MaxTime": "10 1-0 UNLIMITED 1:30 ! x", "DefaultTime": "5 1:00:00 ! x", "MaxNodes": "1 UNLIMITED ! x",
    "MinNodes": "0 2 ! x", "State": "UP DOWN DRAIN INACTIVE down ! nope", "Hidden": "YES NO ! maybe",
    "Nodes": "n1 n[1-3],t1 ALL '' ! n9", "AllowGroups": "physics physics,biology ALL", "AllowAccounts": "lab lab,bio",
    "DenyAccounts": "bio", "AllowQos": "high", "DenyQos": "low", "QoS": "low ! nope", "RootOnly": "YES NO",
    "OverSubscribe": "NO YES YES:2 FORCE FORCE:3 EXCLUSIVE ! x", "PriorityTier": "5 ! x", "PriorityJobFactor": "3",
    "DefMemPerCPU": "200 ! x", "DefMemPerNode": "300", "MaxMemPerNode": "2000", "MaxMemPerCPU": "500",
    "MaxCPUsPerNode": "2", "GraceTime": "30", "OverTimeLimit": "5 UNLIMITED", "LLN": "YES", "ReqResv": "YES",
    "DisableRootJobs": "YES", "Alternate": "main", "TRESBillingWeights": "CPU=2.0,Mem=0.25G",
}
RESERVED = {"Nodes": "n1 n[1-2] ALL ! n9", "NodeCnt": "1 2 ! 99", "Licenses": "matlab:2 ! matlab:9"}
HOLDERS = {"Users": "alice alice,bob -carol ! nobody-here", "Accounts": "lab lab,bio ! nope", "Groups": "physics"}
LENGTHS = {"Duration": "60 1-0 2:30:00 ! x", "EndTime": "2091-01-02 ! 2090-01-01"}
RESERVATION_KEYS = {
    "Flags": "MAINT IGNORE_JOBS OVERLAP DAILY WEEKLY FLEX MAGNETIC ANY_NODES MAINT,IGNORE_JOBS ! nope",
    "PartitionName": "main ! nope", "Features": "ib",
}
RESTORE = """
scontrol delete PartitionName=extra || true
scontrol delete ReservationName=kept || true
scontrol update NodeName=n[1-2] Comment=
for node in n1 n2; do scontrol update NodeName=$node State=RESUME || true; done
soon '[[ $(sinfo -h -n n[1-2] -p main -o %t) == idle ]]'
"""
HOST_LISTS = "n[1-3] n1,n2,n3 n[01-03] a[1-2]b[3-4] n[9-11] n3,n1,n2,n1 n[098-101] a,b[1,3-4],c n1-ib,n2-ib " \
             "r[1-2]n[08-09] 10.0.0.[1-2] n1,n02,n3 ! n[3-1] n[1- n[a-c] ''"


def nodes(random):
    for _ in range(random.randint(1, 3)):
        yield Probe(f"scontrol update NodeName={value(random, 'n1 n1 n[1-2] ! n9')} {options(random, NODE_KEYS, 1, 2)}",
                    changes=True)
        yield Probe("sinfo -h -N -p main -o '%N|%T|%E'", readers.columns("node", "state", "reason"))
    yield Probe("scontrol show node n1", readers.record)


def partitions(random):
    yield Probe(f"scontrol create PartitionName=extra {options(random, PARTITION_KEYS, 0, 2)}", needed=True)
    yield Probe(f"scontrol update PartitionName=extra {options(random, PARTITION_KEYS, 1, 1)}", changes=True)
    yield Probe("scontrol -a show partition extra", readers.record)
    yield Probe("sinfo -p extra -o '%P %a %l %s %r %h %g %D %N'")


def reservations(random):
    words = [options(random, table, 1, 1) for table in (RESERVED, HOLDERS, LENGTHS)]
    yield Probe(f"scontrol create reservation ReservationName=kept StartTime=2091-01-01 {' '.join(words)} "
                + options(random, RESERVATION_KEYS, 0, 1), needed=True)
    yield Probe("scontrol show reservation kept", readers.record)
    yield Probe(f"scontrol update ReservationName=kept {options(random, HOLDERS | LENGTHS | RESERVATION_KEYS, 1, 1)}",
                changes=True)
    yield Probe("scontrol show reservation kept", readers.record)
    yield Probe("sinfo -T")


def generate(random):
    yield Probe(f"scontrol show {value(random, 'hostnames hostlist hostlistsorted')} '{value(random, HOST_LISTS)}'")
    yield from random.choice([nodes, partitions, reservations])(random)


FAMILY = Family("administration", generate, after_each=RESTORE)
