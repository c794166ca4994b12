"""The units in deploy/systemd. tests/scenarios/hosts/units.t runs their commands."""
import subprocess


def test_systemd_finds_no_fault(root, programs, tmp_path):
    units = list((root / "deploy/systemd").glob("*.service"))
    assert len(units) >= 6
    for unit in units:
        (tmp_path / unit.name).write_text(unit.read_text().replace("/usr/local/bin", str(programs)))
    verdict = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stderr
    assert "sluice" not in verdict.stderr
