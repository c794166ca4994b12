"""The manual's links, names and sample files hold, and each of its commands is run somewhere, or listed as not run."""
import functools
import json
import re
import subprocess

import pytest
from manual import FENCE, PAGES, ROOT, blocks

# Blocks that tests/scenarios/manual does not follow, by their page and a text that they have.
# These tests take them from the page:
FOLLOWED_ELSEWHERE = {
    ("many-hosts.md", "# on "): "tests/scenarios/hosts/many-hosts.t",
    ("standbys.md", "# on "): "tests/scenarios/postgres/pair.sh",
    ("migrating.md", ""): "tests/slow/migrate.t",
    ("kubernetes.md", "helm "): "tests/kubernetes/test_manual.py",
    ("kubernetes.md", "healing:"): "tests/kubernetes/test_manual.py",
}
# No test takes these from the page. Each has the reason, and the test that comes nearest.
NOT_FOLLOWED = {
    ("README.md", "make run"): ("it builds and runs these tests", None),
    ("CONTRIBUTING.md", "make test"): ("it runs these tests", None),
    ("CONTRIBUTING.md", "npm --prefix"): ("make test and make lint run the same", "tools/run-tests"),
    ("performance.md", ""): ("no test is timed", None),
    ("proof.md", "sluice-proof"): ("it takes long; ctest runs the first seeds", "tests/simulator/CMakeLists.txt"),
    ("bigquery.md", "SELECT"): ("it needs BigQuery", None),
    ("containers.md", "--container="): ("runc would keep its state in /run/user",
                                        "tests/scenarios/confinement/containers.t"),
    ("energy-and-profiles.md", "$ sacct"): ("it needs GPUs at work", "tests/scenarios/devices/meters.t"),
    ("events.md", "$ sluice events"): ("it never ends", "tests/scenarios/monitoring/events.t"),
    ("hardware.md", "slurmd -C"): ("it shows the host's name", "tests/scenarios/devices/detection.t"),
    ("host-setup.md", "systemctl"): ("it needs systemd", "tests/scenarios/hosts/setup.t"),
    ("host-setup.md", "class {"): ("it needs Puppet", "tests/slow/automation"),
    ("host-setup.md", "- hosts:"): ("it needs Ansible", "tests/slow/automation"),
    ("kubernetes.md", "skopeo"): ("it needs a registry", "tests/kubernetes/prepare"),
    ("kubernetes.md", "--from-file=token"): ("it needs Kubernetes", "tests/kubernetes/test_external.py"),
    ("logins.md", "# /etc/pam.d/"): ("it is PAM's file", "tests/scenarios/devices/logins.t"),
    ("mpi.md", "mpicc"): ("it needs an MPI library", "tests/slow/mpi/real-libraries.t"),
    ("postgresql.md", "createuser"): ("it asks for a password", "tools/test-postgres"),
    ("systemd.md", "systemctl"): ("it needs systemd", "tests/slow/guest"),
    ("terraform.md", "module "): ("it needs OpenTofu", "tests/slow/terraform/module.t"),
    ("terraform.md", "tofu apply"): ("it needs Google Cloud", None),
    ("x11.md", "--x11"): ("it opens shells on a display", "tests/scenarios/devices/x11.t"),
}
# `sluice check` does not read these. A scenario puts them to use.
SCRIPTS_AND_DUMPS = (".lua", ".sh", ".cron", "site.cfg")
# What a sample takes for granted, unless it has such a line itself.
SITE = {
    "ClusterName=": "ClusterName=lab",
    "NodeName=": "NodeName=n[1-32],g[1-8],gpu[1-8] CPUs=4\nGresTypes=gpu",
    "Default=YES": "PartitionName=all Nodes=ALL Default=YES",
}
GIVEN = {
    "CloudNodeSet=login": "CloudProvider=gce Project=my-project Zones=us-central1-a",
    "health.conf": "RebootProgram=/bin/true\nSuspendProgram=/bin/true\nResumeProgram=/bin/true",
    "namespace.yaml": "NamespaceType=namespace/linux\nPrologFlags=Contain",
    "helpers.conf": "NodeFeaturesPlugins=node_features/helpers\nRebootProgram=/bin/true",
}
# Of Puppet, Ansible, Helm and deploy/image/build; and one that Slurm has dropped, and srun refuses.
FOREIGN_OPTIONS = {"--noop", "--check", "--force-conflicts", "--include", "--accel-bind"}

SCENARIOS = "\n".join(path.read_text() for path in sorted((ROOT / "tests/scenarios/manual").glob("*.t")))
# The others are generated, or name the benchmarks' options.
PAGES_ON_COMMANDS = [page for page in PAGES
                     if page.name not in ("compatibility.md", "configuration-keys.md", "performance.md")]


def is_among(block, entries):
    return any(block.page == page and text in block.text for page, text in entries)


def test_each_block_is_tested_or_listed():
    followed = re.findall(r"\bfollow(?:_as \w+)? (\S+\.md)(?: '([^']*)')?", SCENARIOS)
    in_use = re.findall(r"\bfiles_of (\S+\.md)", SCENARIOS)

    def is_tested(block):
        if block.has_commands():
            return is_among(block, followed)
        if any(name.endswith(SCRIPTS_AND_DUMPS) for name in block.files()):
            return block.page in in_use
        return block.language == "text" or block in samples()

    assert [str(block) for block in blocks()
            if not is_tested(block) and not is_among(block, FOLLOWED_ELSEWHERE | NOT_FOLLOWED)] == []


def test_the_lists_are_current():
    for entry in FOLLOWED_ELSEWHERE | NOT_FOLLOWED:
        assert any(is_among(block, [entry]) for block in blocks(entry[0])), entry
    for (page, _), test in FOLLOWED_ELSEWHERE.items():
        assert f"docs/{page}" in (ROOT / test).read_text()
    assert [test for _, test in NOT_FOLLOWED.values() if test and not (ROOT / test).exists()] == []


@functools.cache
def samples():
    return [block for block in blocks() if block.files()
            and not any(name.startswith("/") or name.endswith(SCRIPTS_AND_DUMPS) for name in block.files())]


@pytest.mark.parametrize("sample", samples(), ids=str)
def test_a_sample_passes_the_check(sample, programs, tmp_path):
    def problems(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o600)
        report = subprocess.run([programs / "sluice", "check", "--json", "slurm.conf"], cwd=tmp_path,
                                capture_output=True, text=True).stdout
        return [f"{problem['file']}: {problem['message']}" for problem in json.loads(report)["problems"]
                if not re.search("this host has no program|has no such file; sluice apply", problem["message"])]

    files = sample.files()
    own = files.get("slurm.conf", "")
    site = [lines for key, lines in SITE.items() if key not in own]
    given = [lines for text, lines in GIVEN.items() if text in sample.text]
    files["slurm.conf"] = "\n".join([*given, own, *site, ""])
    assert problems(files) == []
    for name in files:
        assert any(name in problem for problem in problems(files | {name: "[ nonsense\n"})), f"nothing reads {name}"


def prose(page):
    return FENCE.sub("", page.read_text().partition("<!-- The rest of this page is generated")[0])


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]+`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def test_links_lead_somewhere():
    assert [f"{page.name}: {target.name}#{anchor}" for page in PAGES for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))] == []


def test_the_readme_lists_each_page():
    assert set(PAGES[1:]) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_files_of_the_repository_exist():
    def exists(path):
        return any(ROOT.glob(path.removesuffix("/NAME").rstrip("/")))

    assert [f"{page.name}: {path}" for page in PAGES for span in code_spans(page)
            for path in re.findall(r"(?:^| )((?:bench|cmake|deploy|packaging|src|tests|tools|web)/[\w./*-]+)", span)
            if not exists(path)] == []


@pytest.fixture(scope="module")
def help_of(programs):
    @functools.cache
    def ask(command, *verb):
        done = subprocess.run([programs / command, *verb, "--help"], capture_output=True, text=True)
        return done.stdout if done.returncode == 0 else ""
    return ask


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*[a-z0-9]", text))


def test_verbs_and_options_exist(programs, help_of):
    """Slurm's options may be among those that compatibility.md lists as refused."""
    of_slurm = dict(re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/compatibility.md").read_text()))
    commands = {name for name in of_slurm if (programs / name).exists()}
    verbs = {("sluice", verb) for verb in re.findall(r"(?m)^  ([a-z-]+) ", help_of("sluice"))}
    verbs |= set(re.findall(r"(?m)^  (sluiced) ([a-z-]+)", help_of("sluiced")))
    known = {verb: options_in(help_of(*verb)) | {"--help"} for verb in verbs}
    known["sluice", "cloud"] |= options_in(help_of("sluice", "cloud", "cost"))
    known |= {(name,): options_in(help_of(name) + of_slurm[name]) for name in commands}
    of_any = FOREIGN_OPTIONS.union(*known.values())
    wrong = []
    for page in PAGES_ON_COMMANDS:
        lines = [line for block in blocks(page.name) if block.has_commands() for line in block.text.splitlines()]
        for line in code_spans(page) + lines:
            words = line.removeprefix("$ ").split() or [""]
            is_verb = words[0] in ("sluice", "sluiced") and words[1:] and words[1].islower() and words[1][0] != "-"
            command = tuple(words[:2] if is_verb else words[:1])
            if is_verb and command not in known:
                wrong.append(f"{page.name}: {line}")
            elif command in known or (line.startswith("-") and line not in lines):
                unknown = options_in(re.split(r"[;|#]", line)[0]) - known.get(command, of_any)
                wrong += [f"{page.name}: {name} in {line}" for name in unknown]
    assert wrong == []
