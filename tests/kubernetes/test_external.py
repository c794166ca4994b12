"""Workers join a controller that runs on the host, beside a node of its own."""
import pytest
from release import SMALL
from sandbox import ADDRESS, HOST, ROOT, run, until

CONFIG = f"""ClusterName=centre
SlurmctldHost={HOST}({ADDRESS})
MaxNodeCount=100
ReturnToService=2
NodeName=taken-0 NodeHostname={HOST} CPUs=1 RealMemory=100
PartitionName=main Nodes=ALL Default=YES
"""


def command(name, *words):
    return run(ROOT / "build/bin" / name, *words).strip()


@pytest.fixture(scope="module")
def cluster(release, sandbox):
    command("sluice", "up", "--conf", sandbox.write("centre/slurm.conf", CONFIG))
    release.secret("token", token=command("sluice", "hosts", "token", "-q", "--login", "--name", "operator", "--uses",
                                          "UNLIMITED", "--lifetime", "365-0"))
    release.set({"cluster": {"controller": {"external": {"address": ADDRESS, "tokenSecret": "token"}}},
                 "nodeSets": {"pod": SMALL | {"replicas": 2}}})
    yield release
    command("sluice", "down", "--kill-jobs")


def test_a_job_spans_pods_and_a_host(cluster):
    assert sorted(cluster.sh("srun -N3 printenv SLURMD_NODENAME").split()) == ["pod-0", "pod-1", "taken-0"]
    assert not cluster.pods("sluice.hpc/role=controller")


def test_a_new_operator_joins_again_and_scales_in_only_its_own(cluster):
    cluster.kubectl("delete", "pod", "--selector=app.kubernetes.io/name=sluice-operator")
    cluster.set({"nodeSets": {"pod": {"replicas": 1}}})
    assert command("sinfo", "-hN", "-o", "%N %t").splitlines() == ["pod-0 idle", "taken-0 idle"]


def test_a_set_does_not_take_over_a_node_of_the_site(cluster):
    cluster.set({"nodeSets": {"taken": SMALL}}, wait=False)
    until(lambda: "the name taken-0 belongs to a node or pod" in cluster.message("nodeset", "taken"))
    assert list(cluster.pods()) == ["pod-0"]
    cluster.set({"nodeSets": {"taken": None}})
    assert command("srun", "-w", "taken-0", "-D", "/", "hostname") == HOST
