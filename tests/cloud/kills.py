"""Kills the controller before and after each call of a job's life: a stock-out, a policy, two VMs and their removal.

kills.py mpi|flex|tpu [--each]: the others have an instance group or a slice in the place of the policy. By default one
job meets all the kills. With --each, every kill has a job of its own.
"""
import itertools
import sys
import threading

from cloud_site import Site
from stand_in import LostReply

SET = sys.argv[1]
# The keys, the room in the first zone, and the calls that there are at least.
KEYS, ROOM, CALLS = {
    "mpi": ("Template=plain Placement=yes", 1, 20),
    "flex": ("Template=flex Provisioning=flex-start", 2, 12),
    "tpu": ("TpuType=v4-16 TpuRuntime=base SliceHosts=2 CPUs=2 RealMemory=100", 0, 7)}[SET]
CONFIG = f"""CloudNodeSet={SET} MaxNodes=2 Exclusive=yes {KEYS}
PartitionName=main Nodes={SET} Default=YES"""


class Killer:
    def __init__(self, site):
        self.site, self.lock, self.seen, self.kills, self.only = site, threading.Lock(), set(), 0, None

    def on_step(self, call, phase):
        subjects = ("method", "zone", "instance", "resourcePolicy", "operation", "locationsId")
        step = (phase, *map(call.get, subjects))
        with self.lock:
            if step in self.seen:
                return
            self.seen.add(step)
            if self.only not in (None, len(self.seen)):
                return
            self.site.daemons("kill", "controller")
            self.site.daemons("start", "controller")
            self.kills += 1
        raise LostReply


def live_through(site, killer, foreign):
    made = site.project.made
    site.run("sluice", "cloud", "resume")
    job = site.submit("-N2", "--wrap", "srun echo ran >>ran-$SLURM_JOB_ID")
    site.until("the job ends", lambda: site.run("sacct", "-nXP", "-j", job, "-o", "State") == "COMPLETED\n")
    site.until("all is removed", lambda: site.inventory() == foreign)
    site.until("the controller knows", lambda: "owns nothing" in site.run("sluice", "cloud", "status"))
    with killer.lock:
        assert (site.folder / f"ran-{job}").read_text() == "ran\nran\n", "the job ran twice"
        assert site.project.made - made == 2, f"{site.project.made - made} VMs were made"
        assert not site.project.violations, site.project.violations


def main():
    site = Site("SyncInterval=1", CONFIG)
    site.project.capacity = {"east1-a": ROOM}
    site.cloud.control("create", {"name": f"demo-{SET}-7", "zone": "east1-b"})
    of_a_namesake = {"labels": {"sluice-cluster": "demo"}}
    site.cloud.control("create", {"name": "other", "zone": "east1-b", "properties": of_a_namesake})
    site.project.policies["east1", "sluice-1"] = {"name": "sluice-1"}
    foreign, killer = site.inventory(), Killer(site)
    with site:
        site.cloud.on_step = killer.on_step
        for only in itertools.count(1) if "--each" in sys.argv else [None]:
            killer.only, killer.seen, before = only, set(), killer.kills
            live_through(site, killer, foreign)
            if killer.kills == before:
                break
    assert killer.kills >= 2 * CALLS, f"only {killer.kills} kills"
    print(f"{killer.kills} kills; nothing leaked, doubled or touched")


main()
