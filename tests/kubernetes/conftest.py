"""Run these with ./run. The tests of a file share one release, and follow each other."""
import pytest
from release import Release
from sandbox import ROOT, Sandbox, run


@pytest.fixture(scope="session")
def sandbox():
    box = Sandbox()
    box.start_control_plane()
    box.start_host()
    return box


@pytest.fixture(scope="module")
def release(sandbox, request):
    """Named after the test's file, and not yet installed."""
    one = Release(sandbox, request.module.__name__.removeprefix("test_"))
    yield one
    one.remove()


@pytest.fixture(scope="session")
def definitions(sandbox):
    run("kubectl", "apply", "--server-side", "--field-manager=helm", "-f", ROOT / "deploy/helm/crds")
    run("kubectl", "wait", "--for=condition=Established", "crd", "--all")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if not report.failed or "sandbox" not in item.fixturenames:
        return
    warnings = "--field-selector=type=Warning,reason!=MissingClusterDNS"
    for words in ["get", "sluice,pods,nodes"], ["get", "events", warnings]:
        report.sections.append((" ".join(words), run("kubectl", *words, "--all-namespaces", check=False)[-3000:]))
    for line in run("kubectl", "get", "pods", "--all-namespaces", "--no-headers", check=False).splitlines():
        space, pod = line.split()[:2]
        log = run("kubectl", "logs", "-n", space, pod, "--all-containers", "--tail=12", check=False)
        report.sections.append((pod, "\n".join(one.partition(',"labels"')[0][20:] for one in log.splitlines())))
