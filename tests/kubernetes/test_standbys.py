"""Two controllers on a PostgreSQL server that runs on the host, and asks for a password."""
from pathlib import Path

import pytest
from release import SMALL
from sandbox import ADDRESS, run, until

PASSWORD = r"se:sa\me"


@pytest.fixture(scope="module")
def database(sandbox):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    nobody = "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"
    run("install", "-d", "-o", "nobody", "/var/lib/database")
    run("sh", "-c", 'echo "$0" >/var/lib/password', PASSWORD)
    run("env", "-C", "/", *nobody, programs / "initdb", "--no-sync", "--auth=scram-sha-256", "--username=sluice",
        "--pwfile=/var/lib/password", "--encoding=UTF8", "/var/lib/database")
    Path("/var/lib/database/pg_hba.conf").write_text("host all all all scram-sha-256\n")
    yield lambda: sandbox.start("postgres", "env", "-C", "/", *nobody, programs / "postgres", "-D", "/var/lib/database",
                                "-h", ADDRESS, "-k", "", "-c", "dynamic_shared_memory_type=mmap")
    sandbox.processes["postgres"].send_signal(2)


def leader(release):
    return release.get("service", "standbys-rest")["spec"]["selector"]["statefulset.kubernetes.io/pod-name"]


def test_the_controllers_wait_for_their_database(release, database):
    release.secret("password", password=PASSWORD)
    postgres = {"url": f"postgresql://sluice@{ADDRESS}/postgres", "passwordSecret": "password"}
    release.set({"cluster": {"controller": {"replicas": 2, "postgres": postgres}, "rest": {"plainHttp": True}},
                 "nodeSets": {"cpu": SMALL}}, wait=False)
    until(lambda: '"error"' in release.kubectl("logs", "standbys-controller-0", check=False))
    database()
    release.await_ready("cpu")
    assert release.sh("srun hostname") == "cpu-0"
    assert [pod["status"]["containerStatuses"][0]["restartCount"]
            for pod in release.pods("sluice.hpc/role=controller").values()] == [0, 0]
    assert release.kubectl("get", "pvc", "-o", "name") == ""


def test_a_standby_takes_over_and_the_operator_follows(release):
    until(lambda: release.sh("scontrol ping", check=False).count("is UP") == 2)
    job = release.sh("sbatch --parsable -o /dev/null --wrap 'until [ -e /tmp/end ]; do sleep 0.2; done'")
    release.sh("scontrol takeover")
    until(lambda: leader(release) == "standbys-controller-1")
    release.kubectl("scale", "nodeset", "cpu", "--replicas=2")
    release.await_ready("cpu")
    assert release.sh("srun -w cpu-1 hostname") == "cpu-1"
    release.kubectl("delete", "pod", "standbys-controller-1")
    until(lambda: leader(release) == "standbys-controller-0")
    release.sh("touch /tmp/end", "cpu-0")
    assert release.states(job) == ["COMPLETED"]
    address = release.get("service", "standbys-rest")["spec"]["clusterIP"]
    token = release.sh("scontrol token").removeprefix("SLURM_JWT=")
    until(lambda: "cpu-1" in run("curl", "-sm5", "-H", f"Authorization: Bearer {token}",
                                 f"http://{address}:6820/slurm/v0.0.45/nodes", check=False))
