"""One side of the comparison: a cluster, and the shell in which cases run on it."""
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from normalise import normalise

HERE = Path(__file__).resolve().parent
SECONDS_FOR_A_SCRIPT = 120


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    errors: str


class Cluster:
    def __init__(self, launcher, folder):
        self.launcher, self.folder = launcher, folder
        self.environment = {key: value for key, value in os.environ.items() if key in ("SLUICE_BIN", "SLURM_PREFIX")}
        self.environment |= {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "USER": "root", "TZ": "UTC",
                             "LAUNCHER": str(launcher), "CLUSTER_DIR": str(folder)}

    def up(self):
        self.folder.mkdir()
        for index in range(4):
            (self.folder / f"gpu{index}").symlink_to("/dev/null")
        (self.folder / "gres.conf").write_text(f"NodeName=g[1-2] Name=gpu Type=a100 File={self.folder}/gpu[0-1]\n"
                                               f"NodeName=g[1-2] Name=gpu Type=t4 File={self.folder}/gpu[2-3]\n")
        shutil.copy(HERE / "slurm.conf", self.folder)
        for name in "ids", "variables":
            (self.folder / name).touch()
        (self.folder / "area").mkdir()
        (self.folder / "area").chmod(0o1777)
        subprocess.run([self.launcher, "up", self.folder], env=self.environment, check=True)
        self.prepare("add_accounts")

    def down(self):
        subprocess.run([self.launcher, "down", self.folder], env=self.environment, check=False)

    def shell(self, script):
        """Returns its status. What it prints is in the file `log`."""
        sources = [HERE.parent / "harness/lib.sh", HERE / "helpers.sh", self.folder / "env", self.folder / "variables"]
        head = "".join(f"source '{file}' || exit\n" for file in sources)
        with open(self.folder / "log", "w") as log, subprocess.Popen(
                ["bash", "-c", head + script], env=self.environment, cwd=self.folder / "area",
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True) as bash:
            try:
                return bash.wait(SECONDS_FOR_A_SCRIPT)
            except subprocess.TimeoutExpired:
                os.killpg(bash.pid, signal.SIGKILL)
                raise

    def prepare(self, script):
        if script and self.shell(f"set -e\n{script}") != 0:
            raise RuntimeError(f"{self.launcher.name}: this failed:\n{script}\n{(self.folder / 'log').read_text()}")

    def run(self, probes):
        """The outcomes, up to that of the first needed probe that fails."""
        results = self.folder / "results"
        shutil.rmtree(results, ignore_errors=True)
        results.mkdir()
        self.shell("\n".join(
            f"{{ {probe.command}\n}} >{results}/{index}.out 2>{results}/{index}.err; status=$?\n"
            f"echo $status >{results}/{index}.status" + "\n((status == 0)) || exit" * probe.needed
            for index, probe in enumerate(probes)))
        job_ids = (self.folder / "ids").read_text().split()

        def read(index, ending):
            return normalise((results / f"{index}.{ending}").read_text(errors="replace"), self.folder, job_ids)

        count = len(list(results.glob("*.status")))
        if count == 0:
            raise RuntimeError(f"{self.launcher.name}: a case did not run:\n{(self.folder / 'log').read_text()}")
        return [Outcome(int(read(index, "status")), read(index, "out"), read(index, "err")) for index in range(count)]
