"""The steps of docs/kubernetes.md, as written. ./prepare has made the image."""
import re

import yaml
from sandbox import IMAGE, ROOT, run, until

MANUAL = (ROOT / "docs/kubernetes.md").read_text()


def test_the_steps(sandbox):
    sandbox.add_volume("default", "demo-state")
    (sandbox.folder / "deploy").symlink_to(ROOT / "deploy")
    install, upgrade, uninstall = (run("env", "-C", sandbox.folder, f"IMAGE={IMAGE}", "bash", "-ec", block, timeout=700)
                                   for block in re.findall(r"(?s)```sh\n(.*?)```", MANUAL))
    assert re.search(r"/demo +Ready", install) and install.endswith("\ncpu-0\n")
    assert upgrade.endswith("\nburst-0\n")
    assert "uninstalled" in uninstall
    until(lambda: run("kubectl", "get", "pods,pvc", "-o", "name").split() == ["persistentvolumeclaim/demo-state"])


def test_the_example_of_healing_is_valid(definitions):
    [example] = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
    text = run("helm", "template", "demo", ROOT / "deploy/helm", "--values=-",
               stdin=yaml.safe_load(example) | {"image": IMAGE})
    assert "check.sluice.hpc/gpu-health" in run("kubectl", "apply", "--dry-run=server", "-f-", stdin=text)
