"""A cluster with a shared root, from its installation to its removal."""
import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from release import SMALL
from sandbox import HOST, TOOLS, run, until


@pytest.fixture(scope="module")
def key(sandbox):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sandbox.folder / "key")
    return sandbox.folder / "key"


@pytest.fixture(scope="module")
def root(sandbox):
    return sandbox.add_volume("life", "life-root")


@pytest.fixture(scope="module")
def cluster(release, key, root):
    release.set({
        "cluster": {"sharedRoot": {"size": "1Gi"}, "login": {"rootKeys": [key.with_suffix(".pub").read_text().strip()]},
                    "settings": {"SchedulerParameters": "requeue_delay=1"},
                    "partitions": {"main": {"nodeSets": ["cpu"], "default": True}, "burst": {"nodeSets": ["burst"]}}},
        "nodeSets": {"cpu": SMALL | {"replicas": 2}, "burst": SMALL | {"replicas": 3, "elastic": {"idleSeconds": 2}}}})
    return release


def ssh(cluster, key, script, user="root"):
    """It trusts only the host key of the Secret."""
    address = cluster.get("service", "life-login")["spec"]["clusterIP"]
    known = key.with_name("known-hosts")
    if not known.exists():
        template = '{{index .data "ssh_host_ed25519_key.pub" | base64decode}}'
        known.write_text(f"{address} " + cluster.kubectl("get", "secret", "life-host-keys", "--template", template))
    # The Service reaches a new pod a moment after that is ready.
    until(lambda: "ssh-ed25519" in run("ssh-keyscan", "-T2", "-ted25519", address, check=False))
    return run("ssh", "-F", "none", "-i", key, "-oBatchMode=yes",
               f"-oUserKnownHostsFile={known}", f"{user}@{address}", script).strip()


def evict(cluster, pod):
    return cluster.kubectl("create", "--raw", f"/api/v1/namespaces/life/pods/{pod}/eviction", "-f-", check=False,
                           stdin={"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})


def processes(pod, name):
    """The sandbox's living ones, by the pod's host name."""
    pids = run("pgrep", "--runstates=R,S,D,T", "-x", name, check=False).split()
    return [int(pid) for pid in pids if f"HOSTNAME={pod}".encode() in Path(f"/proc/{pid}/environ").read_bytes()]


def test_a_job_runs_from_a_login_over_ssh(cluster, key):
    assert sorted(ssh(cluster, key, "srun -N2 hostname").split()) == ["cpu-0", "cpu-1"]
    assert cluster.nodes() == ["burst-0 idle~", "burst-1 idle~", "burst-2 idle~", "cpu-0 idle", "cpu-1 idle"]
    status = cluster.get("nodeset", "cpu")["status"]
    assert (status["replicas"], status["readyReplicas"], status["updatedReplicas"]) == (2, 2, 2)


def test_mpi_runs_across_pods(cluster, root):
    shutil.copy(TOOLS / "pi", root / "usr/local/bin/pi")
    assert cluster.sh("OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp srun -N2 pi") == "2 ranks make pi 3.141592654"


def test_a_file_and_a_user_added_once_are_everywhere(cluster, key):
    cluster.sh("echo shared >/etc/added; echo own >/tmp/added; useradd -m -p '*' dora; install -d ~dora/.ssh;"
               "cat >~dora/.ssh/authorized_keys", stdin=key.with_suffix(".pub").read_text())
    seen = ssh(cluster, key, "srun -N2 sh -c 'echo $(id -un) $(cat /etc/added /tmp/added 2>/dev/null)'", "dora")
    assert seen.splitlines() == ["dora shared"] * 2
    assert cluster.sh("sacct -Xn -u dora -o user") == "dora"


def test_the_host_key_outlasts_the_login_pod(cluster, key):
    cluster.kubectl("delete", "pod", cluster.login)
    until(lambda: "true" == cluster.kubectl("get", "pod", cluster.login, "--ignore-not-found", "-o",
                                            "jsonpath={.status.containerStatuses[0].ready}"))
    assert ssh(cluster, key, "cat /etc/added") == "shared"


def test_an_elastic_set_grows_from_zero_and_shrinks(cluster):
    assert sorted(cluster.uids()) == ["cpu-0", "cpu-1"]
    for _ in range(2):
        job = cluster.begin_job("-p burst -N2")
        assert len(cluster.pods("sluice.hpc/node-set=burst")) == 2
        assert cluster.end_job(job) == ["COMPLETED"]
        until(lambda: cluster.nodes()[:3] == [f"burst-{index} idle~" for index in range(3)])
        until(lambda: not cluster.pods("sluice.hpc/node-set=burst"))


def test_an_update_waits_for_a_job_and_keeps_an_administrators_drain(cluster):
    before = cluster.uids()
    job = cluster.begin_job("-w cpu-0")
    cluster.sh("scontrol update NodeName=cpu-1 State=DRAIN Reason=mine")
    cluster.set({"nodeSets": {"cpu": {"memoryMiB": 120, "pod": {"env": [{"name": "EDITION", "value": "2"}]}}}}, False)
    until(lambda: "kubernetes" in cluster.holds("cpu-0"))
    # The idle one went first, and is back, since only one may be unavailable.
    assert cluster.holds("cpu-1") == {"admin": "mine"}
    assert cluster.sh("echo $EDITION", "cpu-1") == "2"
    assert cluster.uids()["cpu-0"] == before["cpu-0"]
    assert "deletionTimestamp" not in cluster.pods()["cpu-0"]["metadata"]
    assert cluster.end_job(job) == ["COMPLETED"]
    cluster.await_ready("cpu")
    until(lambda: cluster.nodes("%N %t %m %E")[3:] == ["cpu-0 idle 120 none", "cpu-1 drain 120 mine"])
    assert cluster.sh("echo $EDITION", "cpu-0") == "2"
    cluster.sh("scontrol update NodeName=cpu-1 State=RESUME")


def test_scaling_in_waits_for_a_suspended_job_and_deletes_the_node(cluster):
    cluster.kubectl("scale", "nodeset", "cpu", "--replicas=4")
    cluster.await_ready("cpu")
    job = cluster.begin_job("-w cpu-3")
    cluster.sh(f"scontrol suspend {job}")
    cluster.kubectl("scale", "nodeset", "cpu", "--replicas=2")
    until(lambda: "cpu-2" not in cluster.nodes("%N"))
    assert "deletionTimestamp" not in cluster.pods()["cpu-3"]["metadata"]
    cluster.sh(f"scontrol resume {job}")
    assert cluster.end_job(job) == ["COMPLETED"]
    cluster.await_ready("cpu")
    assert cluster.nodes("%N")[3:] == sorted(cluster.uids()) == ["cpu-0", "cpu-1"]
    until(lambda: "revoked" in cluster.sh("sluice hosts | grep cpu-3"))


def test_no_worker_is_destroyed_while_the_controller_is_silent(cluster):
    cluster.kubectl("scale", "nodeset", "cpu", "--replicas=3")
    cluster.await_ready("cpu")
    [controller] = processes("life-controller-0", "sluiced")
    os.kill(controller, signal.SIGSTOP)
    cluster.kubectl("scale", "nodeset", "cpu", "--replicas=2")
    until(lambda: cluster.message("nodeset", "cpu") == "the controller cannot be reached")
    assert "deletionTimestamp" not in cluster.pods()["cpu-2"]["metadata"]
    os.kill(controller, signal.SIGCONT)
    cluster.await_ready("cpu")
    assert "cpu-2" not in cluster.pods()


def test_a_cordon_drains_and_a_busy_pod_cannot_be_evicted(cluster):
    job = cluster.begin_job("-w cpu-0")
    run("kubectl", "cordon", HOST)
    until(lambda: cluster.nodes("%N %t %E")[3:] == ["cpu-0 drng its host is cordoned",
                                                    "cpu-1 drain its host is cordoned"])
    until(lambda: list(cluster.pods("sluice.hpc/state=busy")) == ["cpu-0"])
    assert "disruption budget" in evict(cluster, "cpu-0")
    assert "Success" in evict(cluster, "cpu-1")
    assert cluster.end_job(job) == ["COMPLETED"]
    until(lambda: "Success" in evict(cluster, "cpu-0"))
    run("kubectl", "uncordon", HOST)
    until(lambda: cluster.nodes()[3:] == ["cpu-0 idle", "cpu-1 idle"])


def test_a_deleted_pod_first_finishes_its_job(cluster):
    before = cluster.uids()["cpu-0"]
    job = cluster.begin_job("-w cpu-0")
    cluster.kubectl("delete", "pod", "cpu-0", "--wait=false")
    until(lambda: "once its jobs have" in cluster.kubectl("logs", "cpu-0") and "kubernetes" in cluster.holds("cpu-0"))
    assert cluster.end_job(job) == ["COMPLETED"]
    until(lambda: cluster.uids().get("cpu-0", before) != before and "cpu-0 idle" in cluster.nodes())


def test_every_job_finishes_though_the_operator_the_controller_and_a_worker_are_killed(cluster):
    jobs = [cluster.begin_job("-w cpu-0"), cluster.begin_job("-w cpu-1")]
    waiting = cluster.sh("sbatch --parsable -o /dev/null --array=1-10 --wrap true")
    [operator] = cluster.pods("app.kubernetes.io/name=sluice-operator")
    for pod in operator, "life-controller-0", "cpu-1":
        [first] = processes(pod, "sluice-kube")
        os.kill(first, signal.SIGKILL)
        cluster.kubectl("delete", "pod", pod, "--force", "--grace-period=0")
    until(lambda: "NODE_FAIL" in cluster.sh(f"sacct -DXn -j {jobs[1]} -o state", check=False))
    assert [cluster.end_job(job) for job in jobs] == [["COMPLETED"], ["NODE_FAIL", "COMPLETED"]]
    assert cluster.states(waiting) == ["COMPLETED"] * 10


def test_a_job_outlasts_its_nodes_daemon(cluster):
    job = cluster.begin_job("-w cpu-0")
    os.kill(processes("cpu-0", "sluice-node")[0], signal.SIGKILL)
    assert cluster.end_job(job) == ["COMPLETED"]


def test_a_bad_configuration_is_named_and_changes_nothing(cluster):
    cluster.patch("sluicecluster", "life", {"settings": {"MaxArraySise": 5}})
    until(lambda: "did you mean MaxArraySize" in cluster.message())
    assert cluster.sh("srun -w cpu-0 hostname") == "cpu-0"
    cluster.patch("sluicecluster", "life", {"settings": {"MaxArraySise": None, "MaxArraySize": 500}})
    cluster.await_ready()
    assert cluster.sh("scontrol show config | grep MaxArraySize").split() == ["MaxArraySize", "=", "500"]


def test_a_change_is_one_version_with_no_restart_and_waits_for_the_jobs_that_it_would_strand(cluster):
    controller = cluster.get("pod", "life-controller-0")["metadata"]["uid"]
    versions = len(cluster.sh("sluice versions").splitlines())
    cluster.set({"cluster": {"partitions": {"brief": {}}}})
    assert len(cluster.sh("sluice versions").splitlines()) == versions + 1
    job = cluster.sh("sbatch --parsable --hold -p brief --wrap true")
    cluster.set({"cluster": {"partitions": {"brief": None}}}, wait=False)
    until(lambda: f"partition brief has jobs {job}" in cluster.message())
    cluster.sh(f"scancel {job}")
    cluster.await_ready()
    assert cluster.sh("sinfo -ho %R | sort -u").split() == ["burst", "main"]
    assert cluster.get("pod", "life-controller-0")["metadata"]["uid"] == controller


def test_an_object_that_was_edited_or_deleted_is_put_right(cluster):
    cluster.patch("pdb", "life-busy-workers", {"minAvailable": 0})
    cluster.kubectl("delete", "configmap", "life-config")
    until(lambda: cluster.get("pdb", "life-busy-workers")["spec"]["minAvailable"] > 0)
    until(lambda: cluster.get("configmap", "life-config"))


def test_nothing_is_written_while_nothing_changes_nor_by_a_new_operator(cluster, sandbox):
    cluster.await_ready("cpu", "burst")
    until(lambda: len(cluster.pods("sluice.hpc/state=idle")) == 2)
    cluster.sh("scontrol update PartitionName=burst State=DOWN")
    before = len(sandbox.writes("life"))
    assert before > 0
    cluster.kubectl("delete", "pod", "--selector=app.kubernetes.io/name=sluice-operator")
    until(lambda: "the controller answers" in cluster.kubectl("logs", "deployment/life-operator", check=False))
    time.sleep(5)
    assert [event["requestURI"] for event in sandbox.writes("life")[before:]] == []
    assert cluster.sh("sinfo -hp burst -o %a") == "down"


def test_uninstalling_leaves_only_the_volumes_and_their_data(cluster):
    cluster.uninstall()
    kinds = "all,sluice,secrets,configmaps,pvc,pdb,leases,roles,rolebindings,serviceaccounts"
    until(lambda: sorted(cluster.kubectl("get", kinds, "-o", "name").split()) == [
        "configmap/kube-root-ca.crt", "persistentvolumeclaim/life-root", "persistentvolumeclaim/life-state",
        "serviceaccount/default"])
    assert "sluice.life" not in run("kubectl", "get", "clusterroles,clusterrolebindings")
    cluster.set({})
    assert cluster.sh("sacct -Xn -u dora -o user; srun cat /etc/added").split() == ["dora", "shared"]
    assert json.loads(cluster.kubectl("logs", "cpu-0").splitlines()[0])["labels"]["role"] == "worker"
