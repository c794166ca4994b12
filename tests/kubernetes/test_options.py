"""What passes through to pods and to the configuration; logs, notices, backups and maintenance."""
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from release import SMALL
from sandbox import ADDRESS, HOST, IMAGE, ROOT, run, until

PLUGIN = """
#include <slurm/spank.h>
SPANK_PLUGIN(greet, 1)
int slurm_spank_task_init(spank_t spank, int count, char** words) {
  return spank_setenv(spank, "GREETING", words[0], 1);
}
"""
# Its directory is the sidecar's own /etc/passwd, in the place of LDAP.
SSSD = """[sssd]
services = nss
domains = site
[domain/site]
id_provider = proxy
proxy_lib_name = files
auth_provider = none
"""


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_taken = self.path not in self.server.closed
        (self.server.taken if is_taken else self.server.refused).append((self.path, self.headers, body))
        self.send_response(200 if is_taken else 503)
        self.end_headers()

    def log_message(self, *words):
        pass


@pytest.fixture(scope="module")
def receiver(sandbox):
    server = ThreadingHTTPServer((ADDRESS, 0), Receiver)
    server.taken, server.refused, server.closed = [], [], set()
    server.url = f"http://{ADDRESS}:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


@pytest.fixture(scope="module")
def backups(release, sandbox):
    release.kubectl("apply", "-f-", stdin={
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "backups"},
        "spec": {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}})
    return sandbox.add_volume("options", "backups")


@pytest.fixture(scope="module")
def cluster(release, sandbox, receiver, backups):
    sandbox.add_volume("options", "options-root")
    os.makedirs("/var/lib/site")
    run("cc", "-shared", "-fPIC", f"-I{ROOT}/build/include", "-xc", "-", "-o", "/var/lib/site/greet.so", stdin=PLUGIN)
    run("kubectl", "label", "node", HOST, "fabric=east", "leaf=s1")
    run("kubectl", "patch", "node", HOST, "--subresource=status", "--patch",
        '{"status": {"capacity": {"example.org/gpu": "2"}}}')
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=rest", "-addext",
        "subjectAltName=DNS:rest", "-keyout", sandbox.folder / "rest.key", "-out", sandbox.folder / "rest.crt")
    release.kubectl("create", "secret", "tls", "rest", "--key", sandbox.folder / "rest.key", "--cert",
                    sandbox.folder / "rest.crt")
    release.secret("hook", url=f"{receiver.url}/hook\n")
    release.secret("headers", Authorization="Bearer sesame")
    release.secret("sssd", **{"sssd.conf": SSSD})
    pod = {"volumes": [{"name": "site", "hostPath": {"path": "/var/lib/site"}}],
           "volumeMounts": [{"name": "site", "mountPath": "/site"}]}
    release.set({
        "cluster": {"sharedRoot": {"size": "1Gi", "backup": {"claimName": "backups", "keep": 1}},
                    "login": {"pod": pod}, "directory": {"sssdSecret": "sssd"},
                    "topology": {"labels": ["fabric", "leaf"]}, "rest": {"tlsSecret": "rest", "openMetrics": True},
                    "plugins": [{"path": "/site/greet.so", "arguments": ["hello"]}],
                    "files": {"task-prolog": "#!/bin/sh\necho export FROM_PROLOG=yes\n"},
                    "settings": {"TaskProlog": "task-prolog"},
                    "logs": {"endpoint": f"{receiver.url}/logs", "headersSecret": "headers",
                             "labels": {"site": "$(x)$$"}},
                    "notices": {"urlSecret": "hook", "states": ["FAILED"]}},
        "nodeSets": {"gpu": SMALL | {"gpus": {"count": 2, "type": "toy", "resource": "example.org/gpu"},
                                     "features": ["fast"], "settings": {"Weight": 7},
                                     "pod": SMALL["pod"] | pod | {"sharedMemory": "8Mi", "labels": {"team": "a"}}}}})
    return release


def test_typed_values_reach_the_pod_the_node_and_the_job(cluster):
    [pod] = cluster.pods("team=a").values()
    limits = pod["spec"]["containers"][0]["resources"]["limits"]
    assert limits == {"cpu": "1", "memory": "100Mi", "example.org/gpu": "2"}
    assert cluster.nodes("%N %G %f %w") == ["gpu-0 gpu:toy:2 k8s-options,gpu,fast 7"]
    script = "echo $CUDA_VISIBLE_DEVICES $GREETING $FROM_PROLOG $(ls /site) $(df --output=size /dev/shm | tail -1)"
    assert cluster.sh(f"srun --gpus=2 -C fast sh -c '{script}'") == "0,1 hello yes greet.so 8192"


def test_topology_comes_from_the_hosts_labels(cluster):
    assert cluster.sh("srun printenv SLURM_TOPOLOGY_ADDR") == "east.east+s1.gpu-0"
    cluster.set({"cluster": {"settings": {"MaxArraySize": 77}}})
    assert cluster.sh("srun printenv SLURM_TOPOLOGY_ADDR") == "east.east+s1.gpu-0"
    run("kubectl", "label", "node", HOST, "leaf-")
    until(lambda: cluster.sh("srun printenv SLURM_TOPOLOGY_ADDR") == "unknown.gpu-0")


def test_topology_can_be_blocks(cluster):
    cluster.set({"cluster": {"topology": None}})
    cluster.set({"cluster": {"topology": {"kind": "Block", "labels": ["fabric"], "blockSize": 1}}})
    assert cluster.sh("srun printenv SLURM_TOPOLOGY_ADDR") == "east.gpu-0"


def test_a_user_of_the_directory_runs_a_job(cluster):
    for pod in "options-controller-0", cluster.login, "gpu-0":
        cluster.kubectl("exec", pod, "-c", "sssd", "--", "useradd", "-u", "4321", "erin")
        # SSSD remembers for a while that useradd has asked for her in vain.
        until(lambda: "uid=4321" in cluster.sh("id erin", pod, check=False))
        assert cluster.sh("find /var/lib/sss/pipes -maxdepth 0 -perm /022", pod) == ""
    assert "erin" not in cluster.sh("cat /etc/passwd")
    assert cluster.sh("cd /tmp; setpriv --reuid=erin --regid=erin --init-groups srun id -un") == "erin"
    assert cluster.sh("sacct -Xn -u erin -o user") == "erin"


def test_metrics_are_served_where_the_pod_monitor_looks(cluster, sandbox):
    text = run("helm", "template", "options", ROOT / "deploy/helm", "--values=-", "--show-only",
               "templates/pod-monitor.yaml", stdin=cluster.values | {"podMonitor": {"enabled": True}})
    monitor = yaml.safe_load(text)["spec"]
    [pod] = cluster.pods(",".join(map("=".join, monitor["selector"]["matchLabels"].items()))).values()
    [endpoint] = monitor["podMetricsEndpoints"]
    [port] = [one["containerPort"] for one in pod["spec"]["containers"][0]["ports"] if one["name"] == endpoint["port"]]
    for address in pod["status"]["podIP"], cluster.get("service", "options-rest")["spec"]["clusterIP"]:
        page = run("curl", "-fsS", "--cacert", sandbox.folder / "rest.crt", "--resolve", f"rest:{port}:{address}",
                   "-H", f"Host: {address}", f"{endpoint['scheme']}://rest:{port}{endpoint['path']}")
        assert 'node="gpu-0"' in page


def test_rest_can_be_turned_off_and_on(cluster):
    cluster.set({"cluster": {"rest": None}})
    assert not cluster.get("service", "options-rest")
    cluster.set({"cluster": {"rest": {"plainHttp": True, "openMetrics": True}}})
    address = cluster.get("service", "options-rest")["spec"]["clusterIP"]
    until(lambda: 'node="gpu-0"' in run("curl", "-sm5", f"http://{address}:6820/metrics", check=False))


def test_each_pod_ships_its_log_with_the_headers_and_labels(cluster, receiver):
    roles = {}
    for path, headers, body in list(receiver.taken):
        for batch in body["resourceLogs"] if path == "/logs" else []:
            labels = {one["key"]: one["value"]["stringValue"] for one in batch["resource"]["attributes"]}
            assert (headers["Authorization"], labels["site"]) == ("Bearer sesame", "$(x)$$")
            roles.setdefault(labels["role"], []).extend(
                record["body"]["stringValue"] for record in batch["scopeLogs"][0]["logRecords"])
    assert sorted(roles) == ["controller", "login", "operator", "worker"]
    assert "made pod gpu-0" in roles["operator"] and "job 1 starts, as user 0" in roles["worker"]


def test_a_webhook_hears_of_jobs_despite_its_outage_and_a_new_operator(cluster, receiver):
    receiver.closed.add("/hook")
    cluster.sh("sbatch -W -o /dev/null --wrap true")
    job = int(cluster.sh("sbatch --parsable -W -o /dev/null --wrap 'exit 3' || true"))
    until(lambda: receiver.refused)
    cluster.kubectl("delete", "pod", "--selector=app.kubernetes.io/name=sluice-operator")
    receiver.closed.clear()
    [notice] = until(lambda: [body for path, _, body in receiver.taken if path == "/hook"])
    assert (notice["job_id"], notice["state"], notice["exit_code"], notice["user"]) == (job, "FAILED", 3, "root")
    assert notice["text"] == f"Job {job} of root on options has ended as FAILED."


def test_stopping_waits_for_jobs_and_keeps_the_queue_and_the_root(cluster):
    job = cluster.begin_job("")
    waiting = cluster.sh("sbatch --parsable -o /dev/null --wrap true")
    cluster.set({"cluster": {"maintenance": "Stop"}}, wait=False)
    until(lambda: not cluster.pods("sluice.hpc/role=login"))
    assert "deletionTimestamp" not in cluster.pods()["gpu-0"]["metadata"]
    cluster.sh(f"touch /root/end-{job}", "gpu-0")
    cluster.await_ready("gpu")
    assert not cluster.pods()
    assert cluster.sh("squeue -ho %i", "options-controller-0") == waiting
    cluster.set({"cluster": {"maintenance": "None"}})
    assert cluster.states(waiting) == cluster.states(job) == ["COMPLETED"]


def test_the_root_is_backed_up_and_restored(cluster, backups):
    (backups / "root-20200101T000000Z.tar.gz").touch()
    cluster.sh("echo old >/etc/note; chown 4321 /etc/note")
    cluster.kubectl("create", "job", "now", "--from=cronjob/options-backup")
    cluster.kubectl("wait", "job/now", "--for=condition=Complete", "--timeout=240s")
    [backup] = backups.iterdir()
    cluster.sh("echo new >/etc/note; touch /etc/later")
    cluster.set({"cluster": {"maintenance": "Refill", "sharedRoot": {"fromBackup": backup.name}}})
    cluster.set({"cluster": {"maintenance": "None"}})
    assert cluster.sh("srun sh -c 'cat /etc/note; stat -c %u /etc/note; [ ! -e /etc/later ]'") == "old\n4321"


def test_a_missing_backup_destroys_nothing_and_an_image_refills(cluster):
    cluster.set({"cluster": {"maintenance": "Refill", "sharedRoot": {"fromBackup": "missing.tar.gz"}}}, wait=False)
    until(lambda: "No such file" in cluster.kubectl("logs", "--selector=sluice.hpc/role=fill", check=False))
    assert cluster.sh("cat /mnt/shared-root/etc/note", "options-controller-0") == "old"
    cluster.set({"cluster": {"sharedRoot": {"fromBackup": None, "image": IMAGE}}})
    cluster.set({"cluster": {"maintenance": "None"}})
    assert cluster.sh("srun sh -c '[ -e /etc/note ] || echo fresh'") == "fresh"
