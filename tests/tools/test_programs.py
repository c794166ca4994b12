"""What is built and installed."""
import os
import re
import subprocess

import pytest

SLURM_COMMANDS = """sacct sacctmgr salloc sattach sbatch sbcast scancel scontrol sdiag sinfo squeue srun sshare
                    sstat""".split()


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120, **options).stdout


@pytest.mark.parametrize("program, libraries", [
    ("sluice", {"libc"}), ("sluice-oci", {"libc"}),
    ("sluice-supervisor", {"libc"}), ("sluice-node", {"libc", "libcrypto", "libssl"})])
def test_needs_few_libraries(programs, program, libraries):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output("readelf", "--dynamic", programs / program))
    assert {name.split(".")[0] for name in needed if not name.startswith("ld-linux")} == libraries


@pytest.fixture(scope="module")
def installed(programs, tmp_path_factory):
    """Installed in one place, and then moved to another."""
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", programs.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_nothing_installed_leads_back_to_the_checkout(root, installed):
    for file in installed.rglob("*"):
        assert file.resolve(strict=True).is_relative_to(installed)
        if file.is_file() and file.read_bytes().startswith(b"\x7fELF"):
            assert str(root) not in output("readelf", "--dynamic", "--wide", "--string-dump=.rodata", file,
                                           errors="replace")


@pytest.mark.parametrize("command", SLURM_COMMANDS)
def test_installed_command_answers(installed, command):
    assert output(installed / "bin" / command, "-V").startswith("slurm ")


def test_installed_cluster_runs_the_example(root, installed, tmp_path):
    cluster = tmp_path / "cluster"
    shell = {"cwd": tmp_path, "env": {"PATH": f"{installed}/bin:/usr/bin:/bin", "HOME": str(tmp_path),
                                      "SLUICE_SOCKET": str(cluster / "sluice.sock")}}
    output("sluice", "up", "--dir", cluster, **shell)
    try:
        output("sbatch", "--wait", root / "examples/array.sh", **shell)
        pids = output("sluiced", "pids", "nodes", "--dir", cluster, **shell).split()
        assert os.readlink(f"/proc/{pids[0]}/exe") == str(installed / "bin/sluice-node")
    finally:
        output("sluice", "down", "--kill-jobs", "--dir", cluster, **shell)
    counts = [int(re.search(r"(\d+) primes", file.read_text())[1]) for file in tmp_path.glob("primes-*.out")]
    assert (len(counts), sum(counts)) == (4, 9592)


def test_programs_use_nothing_that_packages_cannot_give_old_hosts(root, programs, tmp_path):
    supplement = tmp_path / "supplement.so"
    output("cc", "-Wall", "-Werror", "-shared", "-fPIC", "-o", supplement, root / "packaging/old_glibc.c")
    check = [root / "packaging/retarget", "--check", supplement]
    output(*check, *(file for file in programs.glob("sluice*") if not file.is_symlink()))
    output("cc", "-x", "c", "-o", tmp_path / "new", "-", input="int _Fork(); int main() { return _Fork(); }")
    assert "new uses _Fork" in subprocess.run([*check, tmp_path / "new"], capture_output=True, text=True).stderr


def test_installed_units_name_the_installed_programs(installed):
    unit = (installed / "lib/systemd/system/slurmctld.service").read_text()
    assert f"ExecStart={installed.parent}/first/bin/slurmctld " in unit


@pytest.mark.parametrize("command", SLURM_COMMANDS)
def test_manual_page_has_every_option(installed, command):
    page = (installed / f"share/man/man1/{command}.1").read_text().partition(".SH OPTIONS")[2].replace("\\-", "-")
    flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", output(installed / "bin" / command, "--help"), re.MULTILINE)
    assert flags and [flag for flag in flags if flag not in page] == []


@pytest.mark.parametrize("typed, offered", [
    ("sbatch --job-n", "--job-name"), ("sluice dow", "down"), ("sluice down --k", "--kill-jobs")])
def test_bash_completes(installed, typed, offered):
    name = typed.split()[0]
    assert output("bash", "-c", f"""source {installed}/share/bash-completion/completions/{name}
                                    COMP_WORDS=({typed}) COMP_CWORD={typed.count(' ')}
                                    _sluice_{name}; echo "${{COMPREPLY[@]}}" """) == offered + "\n"
