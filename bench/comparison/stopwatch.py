"""Fills the site with everything on to a size, and times operations on it."""
import os
import random
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple

from . import full_site, rest
from .cluster import BULK, EAGER, Cluster, expect
from .operations import Operation
from .workloads import script

JOBS_A_NODE, JOBS_AN_ACCOUNT, JOBS_A_NAME = 10, 100, 10
FEWEST_RUNS, MOST_RUNS, SECONDS_OF_RUNS = 2, 9, 0.2
IDLE_NANOSECONDS = 500_000
METHODS = ("GET", "POST", "DELETE")


class Timing(NamedTuple):
    seconds: float
    bound: bool = False  # the cap cut it off: the true time is longer
    mebibytes: float = 0  # the command's peak, and the rise of the control side's


class Stopwatch:
    def __init__(self, cluster: Cluster, size: int, cap: float) -> None:
        self.cluster, self.cap, self.serial = cluster, cap, 100
        self.rest = rest.Client(cluster)
        self.servers = list(map(int, cluster.launcher("pids", "controller").lines))
        accounts = full_site.add_accounts(cluster, max(size // JOBS_AN_ACCOUNT, 1))
        ids = self.fill_queue(size, accounts)
        script("true")
        script("echo up >beacon; exec sleep 600", "beacon.sh")
        Path("crontab").write_text("#SCRON -t 1\n@yearly true\n")
        running = cluster.sbatch("beacon.sh")
        expect(cluster.listen(1), "the job on the live nodes never started")
        self.names: dict[str, object] = {
            "size": size, "job": ids[-1], "running": running, "hundredth": ",".join(map(str, ids[-1 - size // 100:-1])),
            "name": "work1", "user": full_site.USERS[0], "account": accounts[0], "v": "{v}",
            "node": "c3", "nodes": f"c[1-{size // JOBS_A_NODE}]", "conf": cluster.env["SLURM_CONF"],
            "submission": self.rest.submission({"partition": "main", "time_limit": 10})}

    def fill_queue(self, size: int, accounts: list[str]) -> list[int]:
        dice = random.Random(size)
        gpus: dict[str, object] = {"tres_per_node" if self.rest.version >= 39 else "gres": "gres:gpu:2"}
        jobs = [{"name": f"work{number // JOBS_A_NAME}", "account": dice.choice(accounts), "partition": "main",
                 "tasks": dice.choice([2, 4, 8, 16, 16, 32, 64]), "time_limit": dice.randrange(30, 2880, 30)}
                | (gpus if dice.random() < 0.25 else {}) for number in range(size)]
        self.cluster.run("scontrol", "update", "PartitionName=main", "State=DOWN")  # until the reconfigure
        ids, _ = rest.submit(self.cluster, jobs, size, self.cluster.cap, full_site.USERS)
        expect(len(ids) == size, f"only {len(ids)} of {size} jobs were queued in time")
        conf = Path(self.cluster.env["SLURM_CONF"])
        conf.write_text(conf.read_text().replace(BULK, ""))
        self.cluster.run("scontrol", "reconfigure")
        expect(self.cluster.until(lambda: self.cluster.queue("-tCF")), "no job was given cloud nodes")
        return sorted(ids)

    def perform(self, template: str, cap: float, *prefix: str) -> Timing:
        line = template.format(serial=self.serial, **self.names)
        if line.startswith(METHODS):
            method, path, *body = line.split(maxsplit=2)
            began = monotonic()
            with suppress(TimeoutError), self.rest.open(method, path, "".join(body) or None, cap) as response:
                while response.read(1 << 20):
                    pass
                return Timing(monotonic() - began)
            return Timing(cap, bound=True)
        run = self.cluster.spawn(*prefix, *shlex.split(line)).finish(cap)
        self.cluster.children.remove(run)
        if not (line == "sluice plan" and run.status == 2):  # it has found changes
            run.check(may_cap=True)
        self.names["printed"] = (run.out[-40:].decode(errors="replace").split() or [""])[-1]
        return Timing(run.seconds, run.capped)

    def run_once(self, operation: Operation, *prefix: str) -> Timing:
        self.serial += 1
        if operation.before:
            self.perform(operation.before, self.cluster.cap)
            self.names["made"] = self.names["printed"]
            expect("beacon" not in operation.before or self.cluster.listen(1), f"{operation.before}: it never started")
        timing = self.perform(operation.action, self.cap, *prefix)
        if timing.bound:  # the servers may still be at it
            self.perform("scontrol show job {running}", self.cluster.cap)
        if operation.after:
            self.perform(operation.after, self.cluster.cap)
        return timing

    def servers_peak_kib(self) -> int:
        texts = (Path(f"/proc/{pid}/status").read_text() for pid in self.servers)
        return sum(int(kib) for text in texts for kib in re.findall(r"VmHWM:\s+(\d+)", text))

    def settle(self) -> None:
        """Let the controller's main thread finish what the last operation left to it."""
        def is_idle() -> bool:
            before = int(statistics.read_text().split()[0])
            sleep(0.01)
            return int(statistics.read_text().split()[0]) - before < IDLE_NANOSECONDS

        statistics = Path(f"/proc/{self.servers[0]}/schedstat")
        self.cluster.until(lambda: is_idle() and is_idle(), caps=0.1)

    def time(self, operation: Operation, with_memory: bool) -> Timing:
        """The quickest of a few runs, which spares Slurm most waits for its backfill pass.

        A command's memory takes one more run, since GNU time adds a process.
        """
        self.settle()
        for pid in self.servers:
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # starts the peak anew
        kib, began = -self.servers_peak_kib(), monotonic()
        runs = [self.run_once(operation)]
        while not (operation.once or runs[-1].bound) and len(runs) < MOST_RUNS and (
                len(runs) < FEWEST_RUNS or monotonic() - began < SECONDS_OF_RUNS):
            runs.append(self.run_once(operation))
        kib += self.servers_peak_kib()
        if with_memory and not (operation.once or runs[-1].bound or operation.action.startswith(METHODS)):
            self.run_once(operation, "time", "-qf%M", "-opeak")
            kib += int(Path("peak").read_text() or 0)
        return min(runs)._replace(mebibytes=max(kib, 0) / 1024)


@contextmanager
def filled(cluster: Cluster, size: int, cap: float, keep: bool) -> Iterator[Stopwatch]:
    """`size` jobs, with a tenth as many nodes and associations."""
    with full_site.running(cluster, size // JOBS_A_NODE, keep, tuning=BULK + EAGER):
        stopwatch = Stopwatch(cluster, size, cap)
        os.sync()
        yield stopwatch
