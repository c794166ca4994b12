"""A VM is namespaces of its own, in which its real startup script runs and starts a real node daemon."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

# No cgroup of this machine is in its reach, since a VM that is deleted tidies nothing.
BOOT = """mount -t tmpfs none /sys/fs/cgroup && hostname "$1" && bash "$SLUICE_VM_ROOT/startup"
while :; do sleep 3600 & wait; done"""
MOUNT = """#!/bin/sh
echo "$@" >>"$SLUICE_VM_ROOT/mounted"
"""


def isolate():
    """Goes on in a network namespace with only loopback, as the first process of all that it starts."""
    if os.getpid() != 1:
        os.execvp("unshare", ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
                              sys.executable, "-B", *sys.argv])
    subprocess.run(["ip", "link", "set", "dev", "lo", "up"], check=True)


class Machines:
    def __init__(self, folder, programs):
        self.folder, self.programs, self.running = Path(folder), Path(programs), {}
        # What tests set.
        self.image_has_sluice = True
        self.variables = {}

    def boot(self, vm, metadata_host):
        root = self.folder / vm.host
        shutil.rmtree(root, ignore_errors=True)
        for inner in ("usr/local", "tools"):
            (root / inner).mkdir(parents=True)
        if self.image_has_sluice:
            (root / "usr/local/bin").symlink_to(self.programs)
        for tool in ("mount", "mount.nfs"):
            (root / "tools" / tool).write_text(MOUNT)
            (root / "tools" / tool).chmod(0o755)
        (root / "startup").write_text(f"PATH={root}/tools:$PATH\n" + vm.metadata["startup-script"])
        variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SLUICE_VM_ROOT": str(root), "TZ": "UTC",
                     "GCE_METADATA_HOST": metadata_host} | self.variables
        with open(root / "console", "w") as console:
            self.running[vm.id] = subprocess.Popen(
                ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts", "bash", "-c", BOOT, "vm",
                 vm.hostname], env=variables, cwd="/", stdin=subprocess.DEVNULL, stdout=console, stderr=console)

    def halt(self, vm):
        if process := self.running.pop(vm.id, None):
            process.kill()
            process.wait()
