"""make demo-cloud: a burst from no nodes and back, through a stock-out and a preemption."""
import time

from cloud_site import Site

CONFIG = """SchedulerParameters=requeue_delay=0
CloudNodeSet=spot Template=plain MaxNodes=8 Provisioning=spot Price=3.60 SuspendTime=2
PartitionName=main Nodes=spot Default=YES"""
SCRIPT = "trap 'echo the notice came; exit 1' TERM; touch began-$SLURM_JOB_ID; until [ -e go ]; do sleep 0.1; done"


def say(words):
    print(f"\n== {words}", flush=True)


def show(site, *command):
    print(f"$ {' '.join(command)}\n{site.run(*command)}", end="", flush=True)


def main():
    site = Site("RestTime=3", CONFIG)

    def states():
        return site.run("squeue", "-h", "-o", "%T").split()

    with site:
        say("The cluster has no VM. Its cloud is a stand-in, on this machine's loopback.")
        show(site, "sinfo")
        say("Both zones are out of capacity when three jobs come.")
        site.cloud.control("set", {"capacity": {"east1-a": 0, "east1-b": 0}})
        jobs = [site.submit("-N", nodes, "--exclusive", "--wrap", SCRIPT) for nodes in "211"]
        site.until("all jobs wait", lambda: states() == ["PENDING"] * 3)
        show(site, "squeue", "-o", "%i %D %T %r")
        say("The second zone has capacity again.")
        site.cloud.control("set", {"capacity": {"east1-a": 0}})
        site.until("all jobs run", lambda: all((site.folder / f"began-{job}").exists() for job in jobs))
        show(site, "sluice", "cloud", "status")
        victim = site.run("squeue", "-h", "-j", jobs[1], "-o", "%N").strip()
        say(f"{victim} is preempted.")
        time.sleep(1)
        (site.folder / f"began-{jobs[1]}").unlink()
        site.cloud.control("notice", victim)
        site.until("its job runs again", (site.folder / f"began-{jobs[1]}").exists)
        output = (site.folder / f"slurm-{jobs[1]}.out").read_text()
        print(output, end="")
        say("The jobs end, and the idle VMs go.")
        (site.folder / "go").touch()
        site.until("no job or VM is left", lambda: not states() and not site.inventory())
        site.until("the controller knows", lambda: "owns nothing" in site.run("sluice", "cloud", "status"))
        show(site, "sacct", "-DX", "-o", "JobID,NNodes,NodeList%20,State")
        show(site, "sluice", "cloud", "cost")
        show(site, "sluice", "cloud", "status")
        attempts = sorted(site.run("sacct", "-DXnP", "-o", "JobID,State").split())
        expected = sorted([f"{job}|COMPLETED" for job in jobs] + [f"{jobs[1]}|PREEMPTED"])
        recorded = len(site.run("sacctmgr", "-nP", "show", "instance").splitlines())
        made, violations = site.project.made, site.project.violations
        if attempts != expected or recorded != made or "the notice came" not in output or violations:
            raise SystemExit(f"Unaccounted for: {attempts}; {recorded} of {made} VMs; {violations}")
        say(f"All {len(jobs)} jobs and {recorded} VMs are accounted for.")


main()
