"""Fresh cgroups of version 1 beneath this process's own, so that the systems under test see no others."""
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MOUNT = Path("/sys/fs/cgroup")
# Slurm's own detection needs systemd's hierarchy, which is hidden from it.
PLUGIN = "CgroupPlugin=cgroup/v1\n" if (MOUNT / "memory").is_dir() else ""
INSIDE = "BENCH_IN_FRESH_GROUPS"


@contextmanager
def fresh_groups() -> Iterator[list[str]]:
    """Gives a command prefix under which the top of each hierarchy is a fresh group."""
    own = dict(re.findall(r"(?m)^\d+:(memory|cpuset|devices|freezer):/(.*)", Path("/proc/self/cgroup").read_text()))
    groups = {name: MOUNT / name / path / f"bench-{os.getpid()}" for name, path in own.items()}
    try:
        for group in groups.values():
            group.mkdir()
        for file in ("cpuset.cpus", "cpuset.mems") if "cpuset" in groups else ():
            (groups["cpuset"] / file).write_text((groups["cpuset"].parent / file).read_text())
        enter = "".join(f"echo $$ >{group}/cgroup.procs; " for group in groups.values())
        mounts = "".join(f"mkdir {MOUNT / name}; mount -t cgroup -o {name} none {MOUNT / name}; " for name in groups)
        yield ["sh", "-ec", f'{enter}exec "$@"', "-", "unshare", "--cgroup", "--mount",
               "sh", "-ec", f'mount -t tmpfs none {MOUNT}; {mounts}exec "$@"', "-"] if groups else []
    finally:
        time.sleep(1)
        for group in groups.values():
            for folder, _, _ in os.walk(group, topdown=False):
                with suppress(OSError):
                    os.rmdir(folder)


def run_in_fresh_groups() -> None:
    """Run this program again inside them, and exit as it does. There, return."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that clusters and groups are removed.
    if INSIDE in os.environ:
        return
    with fresh_groups() as prefix:
        inner = subprocess.Popen([*prefix, sys.executable, *sys.argv], env=os.environ | {INSIDE: "1"}, process_group=0)
        try:
            sys.exit(inner.wait())
        finally:
            inner.terminate()
            inner.wait()
