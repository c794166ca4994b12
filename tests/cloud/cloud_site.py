"""A controller with a stand-in for its cloud, for the programs that drive both from Python."""
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from machines import Machines, isolate
from stand_in import PROVIDER, StandIn

PROGRAMS = Path(os.environ.get("SLUICE_BIN", Path(__file__).resolve().parents[2] / "build/bin"))


class Site:
    def __init__(self, provider_keys, config, machines=None):
        """It starts the program anew, in namespaces of its own, so it comes first."""
        if os.geteuid() != 0:
            raise SystemExit("This needs root, for its namespaces.")
        isolate()
        self.folder = Path(tempfile.mkdtemp(prefix="cloud"))
        self.folder.chmod(0o755)
        self.cloud = StandIn(self.folder, machines or Machines(self.folder, PROGRAMS))
        self.project = self.cloud.project
        (self.folder / "slurm.conf").write_text(
            f"ClusterName=demo\nSlurmctldHost=localhost\nSlurmctldPort=6817\n{PROVIDER} {provider_keys}\n{config}\n")

    def __enter__(self):
        self.daemons("up", "--local-nodes", "--quiet")
        self.until("the sets are read", lambda: "being read" not in self.run("sluice", "cloud", "status"))
        return self

    def __exit__(self, kind, *_):
        self.cloud.on_step = lambda call, phase: None
        self.daemons("down", "--quiet")
        if kind is None:
            shutil.rmtree(self.folder, ignore_errors=True)
        else:
            print(f"The logs are in {self.folder}.")

    def run(self, program, *words):
        variables = {"SLURM_CONF": str(self.folder / "slurm.conf"), "PATH": f"{PROGRAMS}:/usr/bin:/bin", "TZ": "UTC"}
        return subprocess.run([PROGRAMS / program, *words], env=variables, cwd=self.folder, check=True, text=True,
                              stdout=subprocess.PIPE, timeout=300).stdout

    def daemons(self, *words):
        return self.run("sluiced", *words, "--dir", str(self.folder / "run"))

    def submit(self, *words):
        return self.run("sbatch", "--parsable", *words).strip()

    def until(self, what, holds, seconds=120):
        deadline = time.monotonic() + seconds
        while not holds():
            if time.monotonic() > deadline or self.project.violations:
                raise SystemExit(f"It never came true that {what}. {' '.join(self.project.violations)}")
            time.sleep(0.05)

    def inventory(self):
        return self.cloud.control("inventory", None)
