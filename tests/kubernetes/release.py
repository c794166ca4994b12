"""One installation of the chart, in a namespace of its own."""
import json
import os

from sandbox import ADDRESS, IMAGE, PATIENCE, PORT, ROOT, run, until

# The sandbox has few CPUs, so workers ask for next to none.
SMALL = {"cpus": 1, "memoryMiB": 100, "pod": {"resources": {"requests": {"cpu": "1m", "memory": "1Mi"}}}}


def merged(base, patch):
    """As in a merge patch, None removes a member."""
    if not isinstance(patch, dict):
        return patch
    base = base if isinstance(base, dict) else {}
    return {key: merged(base.get(key), patch[key]) if key in patch else base[key]
            for key in base | patch if patch.get(key, True) is not None}


class Release:
    def __init__(self, sandbox, name):
        self.sandbox, self.name = sandbox, name
        self.values = {"image": IMAGE, "imagePullPolicy": "Never"}
        self.login = f"{name}-login-0"
        run("kubectl", "create", "namespace", name)
        sandbox.add_volume(name, f"{name}-state")

    def kubectl(self, *words, **options):
        return run("kubectl", "--namespace", self.name, *words, **options)

    def set(self, values, wait=True):
        """Installs it, or changes its values."""
        self.values = merged(self.values, values)
        run("helm", "upgrade", "--install", self.name, ROOT / "deploy/helm", "--namespace", self.name, "--values=-",
            "--force-conflicts", *(["--wait", f"--timeout={PATIENCE}s"] if wait else []), stdin=self.values)

    def uninstall(self):
        run("helm", "uninstall", self.name, "--namespace", self.name, "--ignore-not-found")

    def remove(self):
        self.uninstall()
        self.kubectl("delete", "pods", "--all", "--grace-period=1", "--wait=false")

    def get(self, kind, name):
        return json.loads(self.kubectl("get", kind, name, "--ignore-not-found", "-o", "json") or "null")

    def patch(self, kind, name, spec):
        self.kubectl("patch", kind, name, "--type=merge", "--patch", json.dumps({"spec": spec}))

    def secret(self, name, **values):
        self.kubectl("apply", "-f-", stdin={"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name},
                                            "stringData": values})

    def pods(self, selector="sluice.hpc/role=worker"):
        items = json.loads(self.kubectl("get", "pods", "--selector", selector, "-o", "json"))["items"]
        return {pod["metadata"]["name"]: pod for pod in items}

    def uids(self):
        return {name: pod["metadata"]["uid"] for name, pod in self.pods().items()}

    def message(self, kind="sluicecluster", name=None):
        """What it waits for. Empty once it is ready."""
        found = self.get(kind, name or self.name)
        if found["status"]["observedGeneration"] != found["metadata"]["generation"]:
            return "unseen"
        return next(one["message"] for one in found["status"]["conditions"] if one["type"] == "Ready")

    def await_ready(self, *sets):
        until(lambda: not any(self.message("nodeset", name) for name in sets) and not self.message(), "the cluster")

    def sh(self, script, pod=None, **options):
        return self.kubectl("exec", "-i", pod or self.login, "-c", "sluice", "--", "bash", "-ec", script,
                            **options).strip()

    def nodes(self, columns="%N %t"):
        return self.sh(f"sinfo -hN -o '{columns}' | sort -u").splitlines()

    def holds(self, node):
        listing = json.loads(self.sh(f"sluice health show {node} --json"))
        return {hold["owner"]: hold["reason"] for hold in listing["nodes"][0]["holds"]}

    def begin_job(self, options):
        """One that runs until end_job(), which needs a shared root."""
        script = "touch /root/began-$SLURM_JOB_ID; until [ -e /root/end-$SLURM_JOB_ID ]; do sleep 0.2; done"
        job = self.sh(f"sbatch --parsable -o /dev/null {options} --wrap '{script}'")
        until(lambda: self.sh(f"ls /root/began-{job} 2>/dev/null || true"), f"job {job}")
        return job

    def end_job(self, job):
        self.sh(f"touch /root/end-{job}")
        return self.states(job)

    def states(self, job):
        """Of each of its attempts, once it has ended."""
        return self.sh(f"sluice wait {job} >/dev/null || true; sacct -DXn -j {job} -o state").split()

    def account(self, name, *options):
        """A folder with a new token of the operator's, for one that runs outside a pod."""
        token = self.kubectl("create", "token", f"{self.name}-operator", *options)
        self.sandbox.write(f"{name}/ca.crt", self.sandbox.authority.read_text())
        self.sandbox.write(f"{name}/namespace", self.name)
        folder = self.sandbox.write(f"{name}/fresh", token).parent
        (folder / "fresh").rename(folder / "token")
        return folder

    def start_operator(self, name, account, *options, **variables):
        env = os.environ | {"KUBERNETES_SERVICE_HOST": ADDRESS, "KUBERNETES_SERVICE_PORT": str(PORT)} | variables
        return self.sandbox.start(name, ROOT / "build/bin/sluiced", "operator", "--cluster", self.name,
                                  "--account", account, *options, env=env)
