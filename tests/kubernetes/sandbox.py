"""A real Kubernetes of one host. It runs only inside the namespaces that ./enter makes."""
import json
import os
import secrets
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "build/kubernetes"
IMAGE = "localhost/sluice:test"
HOST = "host-1"
ADDRESS = "10.87.0.1"
PORT = 16443
PATIENCE = int(os.environ.get("SLUICE_TEST_PATIENCE", 240))


def run(*command, stdin=None, check=True, timeout=300):
    """Its output. A dict or list on standard input is sent as JSON."""
    text = stdin if stdin is None or isinstance(stdin, str) else json.dumps(stdin)
    done = subprocess.run([str(word) for word in command], input=text or "", text=True, timeout=timeout,
                          capture_output=True)
    if check and done.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout if check else done.stdout + done.stderr


def until(condition, what=""):
    deadline = time.monotonic() + PATIENCE
    pause = 0.05
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or condition.__code__}"
        time.sleep(pause := min(pause * 1.3, 1))
    return found


class Sandbox:
    def __init__(self):
        assert Path("/proc/self/uid_map").read_text().split()[:2] != ["0", "0"], "this runs under ./enter alone"
        self.folder = Path(os.environ["SANDBOX"])
        self.processes = {}
        self.token = secrets.token_hex(16)
        self.authority = self.folder / "pki/apiserver.crt"
        self.audit_log = self.folder / "audit.log"
        os.environ["PATH"] = f"{TOOLS}/bin:{TOOLS}/usr/bin:{TOOLS}/usr/sbin:{os.environ['PATH']}"
        os.environ["KUBECONFIG"] = str(self.folder / "kubeconfig")
        # The services' garbage collectors would otherwise take most of a small machine.
        os.environ["GOGC"] = "300"
        socket.sethostname(HOST)
        for place in "/run", "/var/lib", "/var/log":
            run("mount", "-t", "tmpfs", "tmpfs", place)
        run("ip", "link", "set", "lo", "up")
        run("ip", "link", "add", "own", "type", "bridge")
        run("ip", "address", "add", f"{ADDRESS}/32", "dev", "own")
        run("ip", "link", "set", "own", "up")
        run("ip", "route", "add", "10.96.0.0/16", "dev", "own")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def start(self, name, *command, **options):
        with open(self.folder / f"{name}.log", "a") as log:
            self.processes[name] = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                                    stdout=log, stderr=log, cwd=self.folder, **options)
        return self.processes[name]

    def stop(self, name):
        self.processes[name].kill()
        self.processes.pop(name).wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def start_api_server(self):
        self.start("apiserver", "kube-apiserver", "--etcd-servers=http://127.0.0.1:23790", f"--bind-address={ADDRESS}",
                   f"--advertise-address={ADDRESS}", f"--secure-port={PORT}", "--cert-dir=pki",
                   "--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged",
                   "--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
                   "--service-account-issuer=https://issuer.invalid", "--service-cluster-ip-range=10.96.0.0/16",
                   "--kubelet-preferred-address-types=InternalIP", "--audit-policy-file=audit.json",
                   f"--audit-log-path={self.audit_log}", "--audit-log-maxsize=1000")
        until(lambda: run("curl", "-s", "--cacert", self.authority, "-H", f"Authorization: Bearer {self.token}",
                          f"https://{ADDRESS}:{PORT}/readyz", check=False) == "ok", "the API server")

    def start_control_plane(self, schedules=True):
        self.write("tokens.csv", f"{self.token},admin,1,system:masters\n")
        run("openssl", "genrsa", "-out", self.folder / "sa.key", "2048")
        self.write("kubeconfig", {
            "apiVersion": "v1", "kind": "Config", "current-context": "it",
            "clusters": [{"name": "it", "cluster": {"server": f"https://{ADDRESS}:{PORT}",
                                                    "certificate-authority": str(self.authority)}}],
            "users": [{"name": "it", "user": {"token": self.token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}]}).chmod(0o600)
        self.write("audit.json", {
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
            "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"],
                       "verbs": ["create", "update", "patch", "delete"]}]})
        self.start("etcd", "etcd", "--data-dir=/var/lib/etcd", "--listen-client-urls=http://127.0.0.1:23790",
                   "--advertise-client-urls=http://127.0.0.1:23790", "--listen-peer-urls=http://127.0.0.1:23800")
        self.start_api_server()
        common = "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"
        if schedules:
            self.start("scheduler", "kube-scheduler", *common)
        # Without the life cycle of nodes, a host that a test has made up stays ready.
        self.start("manager", "kube-controller-manager", *common, "--service-account-private-key-file=sa.key",
                   f"--root-ca-file={self.authority}", "--flex-volume-plugin-dir=/var/lib/flex",
                   "--controllers=" + ("*,-node-lifecycle-controller" if schedules else "serviceaccount-controller"))

    def start_host(self):
        addresses = {"type": "host-local", "subnet": "10.88.0.0/16", "routes": [{"dst": "0.0.0.0/0"}]}
        self.write("cni/10.conflist", {"cniVersion": "1.0.0", "name": "pods",
                                       "plugins": [{"type": "ptp", "ipam": addresses}]})
        self.write("containerd.toml", f"""
            version = 2
            disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
                                "io.containerd.snapshotter.v1.zfs", "io.containerd.snapshotter.v1.btrfs",
                                "io.containerd.snapshotter.v1.devmapper"]
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "{IMAGE}"
            disable_cgroup = true
            disable_apparmor = true
            restrict_oom_score_adj = true
            cni = {{bin_dir = "{TOOLS}/lib/cni", conf_dir = "{self.folder}/cni"}}""")
        self.start("containerd", "containerd", "--config=containerd.toml")
        until(Path("/run/containerd/containerd.sock").exists, "containerd")
        run("ctr", "-n", "k8s.io", "images", "import", TOOLS / "image.tar")
        self.write("kubelet.json", {
            "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "address": ADDRESS,
            "healthzPort": 0, "readOnlyPort": 0, "authorization": {"mode": "AlwaysAllow"},
            "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
            "featureGates": {"KubeletInUserNamespace": True, "ReduceDefaultCrashLoopBackOffDecay": True},
            "cgroupsPerQOS": False, "enforceNodeAllocatable": [], "failSwapOn": False, "makeIPTablesUtilChains": False,
            "localStorageCapacityIsolation": False, "resolvConf": str(self.write("resolv.conf", "")),
            "volumePluginDir": "/var/lib/flex", "imageGCHighThresholdPercent": 100,
            "evictionHard": {"memory.available": "1Mi"},
            "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock"})
        self.start_kubelet()
        self.write("proxy.json", {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration", "mode": "nftables",
            "clientConnection": {"kubeconfig": os.environ["KUBECONFIG"]}, "clusterCIDR": "10.88.0.0/16",
            "oomScoreAdj": 0,
            "conntrack": {"maxPerCore": 0, "min": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"}})
        self.start("proxy", "kube-proxy", "--config=proxy.json")

    def start_kubelet(self):
        self.start("kubelet", "kubelet", "--config=kubelet.json", "--kubeconfig=kubeconfig", f"--node-ip={ADDRESS}")
        ready = 'jsonpath={.status.conditions[?(@.type=="Ready")].status}'
        until(lambda: run("kubectl", "get", "node", HOST, "-o", ready, check=False) == "True", "the host")
        run("kubectl", "taint", "node", HOST, "node.kubernetes.io/not-ready-", check=False)

    def add_volume(self, space, claim):
        """No storage driver runs here, so each claim gets a folder of the host."""
        folder = Path(f"/var/lib/volumes/{space}/{claim}")
        folder.mkdir(parents=True, exist_ok=True)
        run("kubectl", "apply", "-f-", stdin={
            "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"{space}-{claim}"},
            "spec": {"capacity": {"storage": "1Ti"}, "accessModes": ["ReadWriteOnce", "ReadWriteMany"],
                     "hostPath": {"path": str(folder)}, "claimRef": {"namespace": space, "name": claim}}})
        return folder

    def writes(self, space):
        """What the operators of that namespace have asked to write so far, leases apart."""
        events = [json.loads(line) for line in self.audit_log.read_text().splitlines(True) if line.endswith("\n")]
        return [event for event in events if event["user"]["username"].startswith(f"system:serviceaccount:{space}:")
                and event["objectRef"]["resource"] != "leases"]
