"""The actions of `soak`. Each leaves nothing behind for long. Names, scripts and sizes differ, to fill any cache."""
import json
import random
from collections.abc import Callable

from . import full_site, rest
from .cluster import CPUS, Cluster, Process, expect

EVENTS_KEPT = 131_072
PAGES = ("/metrics", "/slurm/{v}/jobs", "/slurm/{v}/nodes", "/slurm/{v}/partitions", "/slurm/{v}/shares",
         "/slurm/{v}/diag", "/slurmdb/{v}/associations", "/sluice/v1/queue", "/sluice/v1/nodes", "/sluice/v1/plan",
         "/sluice/v1/usage", "/sluice/v1/shares", "/sluice/v1/health", "/app.js")
LISTINGS = ("squeue", "squeue --json", "squeue -s", "squeue --start", "sinfo -N", "scontrol show job",
            "scontrol show node", "scontrol show assoc_mgr", "sprio", "sshare -a", "sdiag", "sluice health",
            "sacct -a -Snow-30", "sacct -aX --json -Snow-5", "sacctmgr show associations",
            "sreport cluster utilization start=now-1hours end=now")


class Load:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.dice = cluster, random.Random(1)
        self.accounts = full_site.add_accounts(cluster, 20)
        self.rest = rest.Client(cluster)

    def unique(self) -> str:
        return f"x{self.dice.getrandbits(48):x}"

    def start(self, command: str, *args: object) -> Process:
        """Start a command that makes a job, as one of the users."""
        return self.cluster.spawn(
            "setpriv", "--reuid", self.dice.choice(full_site.USERS), "--regid=65534", "--clear-groups",
            "env", f"RUN={self.unique()}", command, "-J", self.unique(), "-A", self.dice.choice(self.accounts),
            "-t", self.dice.randrange(5, 5000), f"--mem-per-cpu={self.dice.randrange(100, 1000)}", *args)

    def run(self, command: str, *args: object) -> Process:
        return self.start(command, *args).finish(self.cluster.cap).check()

    def sbatch(self, body: str, *args: object) -> int:
        return int(self.run("sbatch", "--parsable", "-o/dev/null", *args, f"--wrap={body} # {self.unique()}").out)

    def running_job(self) -> int:
        job = self.sbatch("echo up >beacon; exec sleep 60")
        expect(self.cluster.listen(1), f"job {job} never started")
        return job

    def fill_event_journal(self) -> None:
        """The journal is bounded, but at this load it would take most of the run to fill."""
        self.cluster.run("sluice", "events", "--once")
        held, _ = rest.submit(self.cluster, [{"hold": True, "time_limit": 1}], 512, self.cluster.cap)
        jobs = ",".join(map(str, held))
        for turn in range(EVENTS_KEPT // len(held)):
            self.cluster.run("scontrol", "update", f"JobId={jobs}", f"AdminComment={turn}")
        self.cluster.run("scancel", *held)

    def batch_job(self) -> None:
        options = ("-n1", "-c4", "--gres=gpu:1", "-Lsolver:10", "-N2", "--begin=now+5", "--mail-type=ALL")
        self.sbatch(f"sleep {self.dice.random() * 3:.1f}", self.dice.choice(options))

    def array(self) -> None:
        self.sbatch("true", f"--array=1-{self.dice.randrange(2, 20)}%4")

    def steps(self) -> None:
        self.sbatch("srun true; srun -n1 -N1 echo one & srun --overlap false; wait", "-N2")

    def srun(self) -> None:
        self.run("srun", f"-N{self.dice.randint(1, full_site.LIVE_NODES)}", "seq", 1000)

    def salloc(self) -> None:
        self.run("salloc", "-N2", "srun", "true")

    def heterogeneous_job(self) -> None:
        self.sbatch("true", "-n1", ":", "-n2")

    def dependencies(self) -> None:
        first = self.sbatch("sleep 0.5")
        self.sbatch("true", f"--dependency=afterok:{first},singleton")
        self.sbatch("true", f"--dependency=afternotok:{first}", "--kill-on-invalid-dep=yes")

    def cancel_pending(self) -> None:
        job = self.sbatch("true", "--hold", "--array=1-1000")
        self.cluster.run("scontrol", "update", f"JobId={job}_7", "TimeLimit=3")
        self.cluster.run("sluice", "why", f"{job}_7")
        self.cluster.run("scancel", job)

    def cancel_running(self) -> None:
        job = self.running_job()
        self.cluster.run("strigger", "--set", f"--jobid={job}", "--fini", "--program=/bin/true")
        self.cluster.run("sstat", "-a", job)
        self.rest.ask("GET", f"/sluice/v1/jobs/{job}/steps")
        for verb in "suspend", "resume":
            self.cluster.run("scontrol", verb, job)
        self.cluster.run("scancel", job)

    def requeue(self) -> None:
        job = self.running_job()
        self.cluster.run("scontrol", "requeuehold", job)
        self.cluster.run("scancel", job)

    def failed_job(self) -> None:
        self.sbatch(*self.dice.choice((["exit 3"], ["kill -9 $$"], ["true", "--chdir=/missing"], ["sleep 60 & true"])))

    def refused_job(self) -> None:
        option = self.dice.choice((f"--account={self.unique()}", f"--constraint={self.unique()}", "--gres=gpu:99"))
        expect(self.start("sbatch", option, "--wrap=true").finish(self.cluster.cap).status == 1, f"{option} was taken")

    def killed_srun(self) -> None:
        srun = self.start("srun", "sh", "-c", "echo $SLURM_JOB_ID >beacon; exec sleep 60")
        heard = self.cluster.listen(1)
        srun.finish(0)
        expect(heard, "srun never started")
        self.cluster.spawn("scancel", heard[0][0]).finish(self.cluster.cap)

    def preemption(self) -> None:
        self.sbatch("sleep 3")
        self.run("srun", "--qos=urgent", f"-N{full_site.LIVE_NODES}", f"-c{CPUS}", "true")

    def listing(self) -> None:
        self.cluster.run(*self.dice.choice(LISTINGS).split())

    def page(self) -> None:
        self.rest.ask("GET", self.dice.choice(PAGES))

    def rest_job(self) -> None:
        body = self.rest.submission({"name": self.unique(), "hold": True, "time_limit": 5})
        job = json.loads(self.rest.ask("POST", "/slurm/{v}/job/submit", body))["job_id"]
        self.rest.ask("DELETE", f"/slurm/{{v}}/job/{job}")
        self.rest.ask("GET", f"/slurmdb/{{v}}/job/{job}")

    def abandoned_reply(self) -> None:
        with self.rest.open("GET", self.dice.choice(("/sluice/v1/events", "/slurmdb/{v}/jobs"))) as response:
            response.read(1)

    def drain(self) -> None:
        node = f"NodeName=n{self.dice.randint(1, full_site.LIVE_NODES)}"
        self.cluster.run("scontrol", "update", node, "State=DRAIN", f"Reason={self.unique()}")
        self.cluster.run("scontrol", "update", node, "State=RESUME")

    def reservation(self) -> None:
        name = f"ReservationName={self.unique()}"
        self.cluster.run("scontrol", "create", name, "StartTime=now+7days", "Duration=60", "NodeCnt=1", "Users=root")
        self.cluster.run("scontrol", "delete", name)

    def passing_user(self) -> None:
        user = self.unique()
        self.cluster.run("sacctmgr", "-i", "add", "user", user, f"Account={self.dice.choice(self.accounts)}")
        self.cluster.run("sacctmgr", "-i", "delete", "user", user)

    def reconfigure(self) -> None:
        self.cluster.run("scontrol", "reconfigure")


WEIGHTS: dict[Callable[[Load], None], float] = {
    Load.batch_job: 20, Load.array: 4, Load.steps: 4, Load.srun: 6, Load.salloc: 3, Load.heterogeneous_job: 1,
    Load.dependencies: 3, Load.cancel_pending: 3, Load.cancel_running: 2, Load.requeue: 2, Load.failed_job: 4,
    Load.refused_job: 2, Load.killed_srun: 1, Load.preemption: 0.3, Load.listing: 16, Load.page: 12, Load.rest_job: 4,
    Load.abandoned_reply: 1, Load.drain: 1, Load.reservation: 1, Load.passing_user: 1, Load.reconfigure: 0.3,
}
