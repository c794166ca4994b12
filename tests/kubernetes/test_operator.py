"""The operator and the API server. It runs on the host here, where a test can replace its token and pause it."""
import json
import signal

import pytest
from release import SMALL
from sandbox import ADDRESS, PORT, run, until


def bound_token(release, name):
    """One that ends with the Secret of that name."""
    release.secret(name)
    return release.account("account", "--bound-object-kind=Secret", f"--bound-object-name={name}")


def holder(release):
    return release.get("lease", "operator-operator")["spec"].get("holderIdentity", "")


@pytest.fixture(scope="module")
def cluster(release, sandbox):
    release.set({"operator": {"replicas": 0}, "cluster": {"login": {"replicas": 0}},
                 "nodeSets": {"cpu": SMALL, "spare": SMALL}}, wait=False)
    release.start_operator("first", bound_token(release, "old"))
    release.await_ready("cpu", "spare")
    yield release
    for name in {"first", "second", "third"} & set(sandbox.processes):
        sandbox.stop(name)


def scale(cluster, replicas):
    cluster.kubectl("scale", "nodeset", "cpu", f"--replicas={replicas}")
    cluster.await_ready("cpu")
    assert len(cluster.pods("sluice.hpc/node-set=cpu")) == replicas


def test_it_takes_a_rotated_token(cluster, sandbox):
    old = (sandbox.folder / "account/token").read_text()
    bound_token(cluster, "new")
    cluster.kubectl("delete", "secret", "old")
    until(lambda: "Unauthorized" in run("curl", "-s", "--cacert", sandbox.authority, "-H",
                                        f"Authorization: Bearer {old}", f"https://{ADDRESS}:{PORT}/api"))
    scale(cluster, 2)
    assert sandbox.processes["first"].poll() is None


def test_it_finds_what_was_deleted_while_its_watch_expired(cluster, sandbox):
    def set_verbs(*verbs):
        cluster.kubectl("patch", "role", "operator-operator", "--type=json", "--patch",
                        json.dumps([{"op": "replace", "path": "/rules/0/verbs", "value": verbs}]))

    def forget_history(names):
        """A changed definition ends its watches, and starts their history anew."""
        run("kubectl", "patch", "crd", "nodesets.sluice.hpc", "--type=merge", "--patch",
            json.dumps({"spec": {"names": {"shortNames": names}}}))
        until(lambda: '"code":410' in cluster.kubectl("get", "--raw", watch, check=False))

    set_verbs("get")
    version = cluster.get("nodeset", "spare")["metadata"]["resourceVersion"]
    watch = f"/apis/sluice.hpc/v1alpha1/namespaces/operator/nodesets?watch=1&timeoutSeconds=1&resourceVersion={version}"
    forget_history(["once"])
    until(lambda: "cannot follow nodesets" in sandbox.log("first"))
    cluster.kubectl("delete", "nodeset", "spare")
    forget_history(None)
    assert "spare-0" in cluster.pods()
    set_verbs("list", "watch")
    until(lambda: "spare-0" not in cluster.pods())
    assert "the watch of nodesets has expired" in sandbox.log("first")


def test_a_bad_template_stops_at_max_unavailable_and_is_named(cluster):
    before = cluster.uids()
    cluster.patch("nodeset", "cpu", {"pod": {"tolerations": [{"kye": "typo"}]}})
    until(lambda: "spec.tolerations[0].kye" in cluster.message("nodeset", "cpu"))
    assert len(cluster.uids()) == 1 and cluster.uids().items() <= before.items()
    cluster.patch("nodeset", "cpu", {"pod": {"tolerations": None}})
    cluster.await_ready("cpu")


def test_a_set_of_another_namespace_is_not_seen(cluster):
    run("kubectl", "apply", "-f-", stdin={"apiVersion": "sluice.hpc/v1alpha1", "kind": "NodeSet",
                                          "metadata": {"name": "far"}, "spec": SMALL | {"cluster": "operator"}})
    scale(cluster, 1)
    assert list(cluster.pods()) == ["cpu-0"]
    run("kubectl", "delete", "nodeset", "far")


def test_its_rights_are_few(cluster):
    def may(*words):
        return cluster.kubectl("auth", "can-i", *words, "--as=system:serviceaccount:operator:operator-operator",
                               check=False).splitlines()[0] == "yes"

    assert may("get", "secret/operator-keys") and may("list", "nodes")
    assert not any(may(*words.split()) for words in [
        "list secrets", "get secret/new", "delete nodes", "patch nodes", "create pods --subresource=exec",
        "delete persistentvolumeclaims", "patch nodesets", "list pods --all-namespaces"])


def test_another_takes_over_from_a_paused_leader_which_then_gives_up(cluster, sandbox):
    first = sandbox.processes["first"]
    second = cluster.start_operator("second", sandbox.folder / "account")
    until(lambda: "holds the lease" in sandbox.log("second"))
    assert holder(cluster).endswith(f"_{first.pid}")
    first.send_signal(signal.SIGSTOP)
    scale(cluster, 2)
    assert holder(cluster).endswith(f"_{second.pid}")
    first.send_signal(signal.SIGCONT)
    assert first.wait(60) == 1
    second.terminate()
    assert (second.wait(60), holder(cluster)) == (0, "")


def test_a_controller_can_be_turned_off(cluster, sandbox):
    cluster.start_operator("third", sandbox.folder / "account", "--controllers=*,-workers",
                           SLUICE_OPERATOR_CONTROLLERS="workers")
    cluster.kubectl("scale", "nodeset", "cpu", "--replicas=3")
    cluster.patch("sluicecluster", "operator", {"login": {"replicas": 1}})
    cluster.await_ready()
    assert cluster.nodes("%N") == ["cpu-0", "cpu-1"]
    assert cluster.start_operator("wrong", "none", SLUICE_OPERATOR_CONTROLLERS="-wrokers").wait(60) == 1
    assert "'wrokers' is none of the controllers" in sandbox.log("wrong")
