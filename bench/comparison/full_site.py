"""A site with everything on: limits, fair share, GPUs, topology, preemption, cgroups and Lua."""
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import cgroups
from .cluster import CPUS, EAGER, TUNED, Cluster

LIVE_NODES, GPUS, NODES_ON_SWITCH = 4, 4, 32
USERS = ("daemon", "bin", "games", "mail")  # they submit the jobs, so every host must know them
IDLE_USERS_IN_ACCOUNT, ACCOUNTS_IN_DEPARTMENT = 5, 10
LOCAL_MAJOR = 60  # no driver has it

POLICY = f"""\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos,safe
AccountingStorageTRES=gres/gpu
AuthAltTypes=auth/jwt
MaxJobCount=1000000
MaxArraySize=100001
DefMemPerCPU=100
PriorityWeightAge=1000
PriorityWeightFairshare=100000
PriorityWeightJobSize=1000
PriorityWeightQOS=10000
PreemptType=preempt/qos
PreemptMode=REQUEUE
GresTypes=gpu
Licenses=solver:100
TopologyPlugin=topology/tree
TaskPlugin=task/cgroup
JobSubmitPlugins=lua
ScronParameters=enable
NodeName=n[1-{LIVE_NODES}] CPUs={CPUS} RealMemory=64000 Gres=gpu:{GPUS}
PartitionName=live Nodes=n[1-{LIVE_NODES}] Default=YES MaxTime=INFINITE
"""
# These nodes never come up, so their jobs stay CONFIGURING: they hold resources and cost no process.
CLOUD = f"""\
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
ResumeTimeout=3600
ResumeRate=0
PrivateData=cloud
NodeName=c[1-{{count}}] CPUs={CPUS} RealMemory=64000 Gres=gpu:{GPUS} State=CLOUD
PartitionName=main Nodes=c[1-{{count}}] MaxTime=INFINITE
"""
FILTER = """\
function slurm_job_submit(job, partitions, uid)
  if job.time_limit == slurm.NO_VAL then job.time_limit = 60 end
  if job.comment == nil then job.comment = "filtered" end
  return slurm.SUCCESS
end
function slurm_job_modify(request, job, partitions, uid) return slurm.SUCCESS end
"""


def topology(cloud_nodes: int) -> str:
    leaves = [f"n[1-{LIVE_NODES}]"] + [f"c[{first}-{min(first + NODES_ON_SWITCH - 1, cloud_nodes)}]"
                                       for first in range(1, cloud_nodes + 1, NODES_ON_SWITCH)]
    lines = [f"SwitchName=leaf{number} Nodes={nodes}\n" for number, nodes in enumerate(leaves)]
    return "".join(lines) + f"SwitchName=spine Switches=leaf[0-{len(leaves) - 1}]\n"


@contextmanager
def running(cluster: Cluster, cloud_nodes: int, keep: bool, tuning: str = EAGER) -> Iterator[None]:
    tuned = TUNED.format(more=tuning).replace("priority/basic", "priority/multifactor")
    with tempfile.TemporaryDirectory() as devices:
        for gpu in range(GPUS):
            os.mknod(f"{devices}/gpu{gpu}", stat.S_IFCHR, os.makedev(LOCAL_MAJOR, gpu))
        files = {"slurm.conf": tuned.replace("proctrack/pgid", "proctrack/cgroup") + POLICY
                 + CLOUD.format(count=cloud_nodes) * (cloud_nodes > 0),
                 "gres.conf": f"Name=gpu File={devices}/gpu[0-{GPUS - 1}]\n",
                 "cgroup.conf": f"ConstrainRAMSpace=yes\nConstrainDevices=yes\n{cgroups.PLUGIN}",
                 "topology.conf": topology(cloud_nodes),
                 "job_submit.lua": FILTER}
        with cluster.running(wide=False, bulk=False, keep=keep, files=files):
            Path().chmod(0o1777)
            yield


def add_accounts(cluster: Cluster, count: int) -> list[str]:
    """Add `count` accounts in departments, each with ten associations, and the QOS `urgent`, which preempts."""
    def manage(*args: str) -> None:
        cluster.run("sacctmgr", "-i", *args)

    accounts = [f"project{number}" for number in range(count)]
    manage("add", "qos", "urgent", "Priority=100", "Preempt=normal")
    manage("modify", "qos", "normal", "set", "MaxWall=7-0", "MaxTRESPerUser=cpu=1000000")
    manage("modify", "account", "root", "set", "QOS=normal,urgent")
    for number, first in enumerate(range(0, count, ACCOUNTS_IN_DEPARTMENT)):
        group = ",".join(accounts[first:first + ACCOUNTS_IN_DEPARTMENT])
        idle = [f"user{number}x{seat}" for seat in range(IDLE_USERS_IN_ACCOUNT)]
        manage("add", "account", f"department{number}", f"Fairshare={1 + number % 7}")
        manage("add", "account", group, f"Parent=department{number}", "GrpTRES=cpu=512,gres/gpu=64")
        manage("add", "user", ",".join([*USERS, *idle]), f"Account={group}", "MaxJobs=50")
    return accounts
