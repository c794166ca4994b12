"""Checks, cures and hosts. The test plays the provider that replaces a host."""
import json
import uuid

import pytest
from release import SMALL
from sandbox import HOST, run, until

# Each fails while the test has left a file for its node on the host.
SCRIPT = '[ ! -e "/faults/$SLUICE_CHECK-$SLURMD_NODENAME" ] || { echo "broken by the test"; exit 1; }'
MOUNT = {"volumes": [{"name": "faults", "hostPath": {"path": "/var/lib/faults", "type": "DirectoryOrCreate"}}],
         "volumeMounts": [{"name": "faults", "mountPath": "/faults"}]}


def set_fault(name, is_there):
    run("sh", "-c", f"mkdir -p /var/lib/faults; {'touch' if is_there else 'rm'} /var/lib/faults/{name}")


def set_condition(name, status):
    run("kubectl", "patch", "node", HOST, "--subresource=status", "--patch",
        json.dumps({"status": {"conditions": [{"type": name, "status": status}]}}))


def host():
    return json.loads(run("kubectl", "get", "node", HOST, "--ignore-not-found", "-o", "json") or "null")


def provide_new_host(sandbox):
    sandbox.stop("kubelet")
    run("mount", "--bind", sandbox.write(str(uuid.uuid4()), uuid.uuid4().hex + "\n"), "/etc/machine-id")
    sandbox.start_kubelet()


def history(cluster, node):
    return cluster.sh(f"sluice health show {node}", check=False)


@pytest.fixture(scope="module")
def cluster(release):
    set_fault("burn-in-cpu-1", True)
    release.set({
        "cluster": {"healing": {"cures": {"flaky": {"steps": ["reboot"], "waitSeconds": 0},
                                          "hardware": {"steps": ["replace"], "waitSeconds": 0}}},
                    "hosts": {"maintenanceConditions": ["Upkeep"], "exemptLabels": {"precious": "yes"}}},
        "nodeSets": {"cpu": SMALL | {"replicas": 2, "pod": SMALL["pod"] | MOUNT}},
        "checks": {"burn-in": {"type": "active", "when": ["join"], "gate": True, "script": SCRIPT},
                   "leftover": {"intervalSeconds": 1, "cause": "flaky", "script": "[ ! -e /run/leftover ]"},
                   "memory": {"intervalSeconds": 1, "cause": "hardware", "script": SCRIPT}}}, wait=False)
    return release


def test_a_check_gates_the_install(cluster):
    until(lambda: cluster.get("check", "burn-in")["status"].get("failing") == 1)
    until(lambda: cluster.message() == "cpu: 1 workers have yet to pass their checks")
    set_fault("burn-in-cpu-1", False)
    cluster.sh("sluice health run burn-in cpu-1")
    cluster.await_ready("cpu")
    until(lambda: cluster.get("check", "burn-in")["status"]["passing"] == 2)
    assert cluster.get("check", "burn-in")["status"]["lastRun"]["outcome"] == "passed"


def test_a_reboot_restarts_the_container(cluster):
    before = cluster.uids()
    cluster.sh("touch /run/leftover", "cpu-0")
    until(lambda: "the cure reboot worked" in history(cluster, "cpu-0"))
    assert cluster.uids() == before
    until(lambda: cluster.pods()["cpu-0"]["status"]["containerStatuses"][0]["restartCount"] == 1)


def test_replace_makes_a_new_pod_and_leaves_the_host_unless_the_site_says_so(cluster):
    before = cluster.uids()
    set_fault("memory-cpu-0", True)
    until(lambda: cluster.uids().get("cpu-0") != before["cpu-0"])
    until(lambda: "check memory still fails" in history(cluster, "cpu-0"))
    assert cluster.uids()["cpu-1"] == before["cpu-1"]
    assert "unschedulable" not in host()["spec"]
    set_fault("memory-cpu-0", False)
    until(lambda: cluster.nodes() == ["cpu-0 idle", "cpu-1 idle"])


def test_a_maintenance_condition_drains_unless_the_host_is_exempt(cluster):
    set_condition("Upkeep", "True")
    until(lambda: cluster.nodes("%E") == ["its host has the condition Upkeep"])
    run("kubectl", "label", "node", HOST, "precious=yes")
    until(lambda: cluster.nodes("%t") == ["idle"])
    set_condition("Upkeep", "False")
    run("kubectl", "label", "node", HOST, "precious-")


def test_a_failed_check_replaces_the_host_and_an_administrators_drain_stays(cluster, sandbox):
    cluster.set({"cluster": {"hosts": {"replacement": "Delete"}}})
    job = cluster.sh("sbatch --parsable -w cpu-0 -o /dev/null --wrap 'until [ -e /faults/end ]; do sleep 0.2; done'")
    until(lambda: "cpu-0 alloc" in cluster.nodes())
    cluster.sh("scontrol update NodeName=cpu-0 State=DRAIN Reason=mine")
    set_fault("memory-cpu-1", True)
    until(lambda: host()["spec"].get("unschedulable") and "cpu-1" not in cluster.pods("sluice.hpc/state=drained"))
    assert "broken by the test" in host()["metadata"]["annotations"]["sluice.hpc/replace-reason"]
    # The other worker's job keeps the host.
    until(lambda: cluster.holds("cpu-0") == {"admin": "mine", "kubernetes": "its host is being replaced"})
    assert host()
    set_fault("end", True)
    until(lambda: not host())
    set_fault("memory-cpu-1", False)
    provide_new_host(sandbox)
    until(lambda: "the cure replace worked" in history(cluster, "cpu-1"))
    assert "took the place of" in history(cluster, "cpu-1")
    until(lambda: cluster.nodes("%N %t %E") == ["cpu-0 drain mine", "cpu-1 idle none"])
    assert cluster.sh(f"sacct -DXn -j {job} -o state") == "COMPLETED"
