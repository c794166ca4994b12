"""The API server refuses a bad resource, and Helm bad values, with the field's name."""
import pytest
from release import merged
from sandbox import ROOT, run

SPECS = {"SluiceCluster": {"image": "any"}, "NodeSet": {"cluster": "any", "cpus": 1, "memoryMiB": 100},
         "Check": {"cluster": "any"}}


def apply(kind, patch, name="sample", *options):
    return run("kubectl", "apply", "--server-side", *options, "-f-", check=False, stdin={
        "apiVersion": "sluice.hpc/v1alpha1", "kind": kind, "metadata": {"name": name},
        "spec": merged(SPECS[kind], patch)})


@pytest.mark.parametrize("kind, patch, field", [
    ("SluiceCluster", {"image": None}, "spec.image"),
    ("SluiceCluster", {"loign": {}}, "spec.loign"),
    ("SluiceCluster", {"controller": {"replicas": 2}}, "spec.controller.replicas"),
    ("SluiceCluster", {"settings": {"KillWait": "1\nSlurmUser=mallory"}}, "spec.settings.KillWait"),
    ("SluiceCluster", {"settings": {"KillWait": ""}}, "spec.settings.KillWait"),
    ("SluiceCluster", {"partitions": {"a": {"default": True}, "b": {"default": True}}}, "spec.partitions"),
    ("SluiceCluster", {"sharedRoot": {}}, "spec.sharedRoot"),
    ("SluiceCluster", {"sharedRoot": {"size": "1Gi", "fromBackup": "../x"}}, "spec.sharedRoot.fromBackup"),
    ("SluiceCluster", {"maintenance": "Refill"}, "spec.maintenance"),
    ("SluiceCluster", {"rest": {}}, "spec.rest"),
    ("SluiceCluster", {"controller": {"external": {"address": "a", "tokenSecret": "b"}}, "settings": {"KillWait": 1}},
     "spec.controller.external"),
    ("NodeSet", {"replicas": -1}, "spec.replicas"),
    ("NodeSet", {"cluster": "other/any"}, "spec.cluster"),
    ("NodeSet", {"features": ["a b"]}, "spec.features[0]"),
    ("Check", {"script": "true", "program": "/bin/true"}, "spec.script"),
    ("Check", {"gate": True, "onFailure": "comment"}, "spec.gate"),
])
def test_a_bad_resource(definitions, kind, patch, field):
    answer = apply(kind, patch, "sample", "--dry-run=server")
    assert field in answer and "applied" not in answer


@pytest.mark.parametrize("name", ["all", "9lives", "a.b"])
def test_a_name_that_no_node_could_have(definitions, name):
    assert "metadata.name" in apply("NodeSet", {}, name)


def test_what_cannot_change(definitions):
    assert all("applied" in apply(kind, {}) for kind in SPECS)
    assert "spec.cluster" in apply("NodeSet", {"cluster": "other"})
    assert "spec.elastic" in apply("NodeSet", {"elastic": {}})
    assert "spec.controller" in apply("SluiceCluster", {"controller": {"postgres": {"url": "postgresql://db"}}})
    run("kubectl", "delete", "sluice", "--all")


@pytest.mark.parametrize("values, word", [
    ({}, "image"), ({"image": "any", "nodesets": {}}, "nodesets"),
    ({"image": "any", "operator": {"controllers": "wrokers"}}, "controllers"),
    ({"image": "any", "podMonitor": {"enabled": True}}, "openMetrics")])
def test_bad_values(sandbox, values, word):
    answer = run("helm", "template", ROOT / "deploy/helm", "--values=-", stdin=values, check=False)
    assert answer.startswith("Error") and word in answer
