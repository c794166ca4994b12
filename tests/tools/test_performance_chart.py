import subprocess


def test_the_chart_is_current(root):
    chart = subprocess.check_output([root / "tools/performance-chart"], text=True)
    assert (root / "docs/performance.svg").read_text() == chart, "run: tools/performance-chart >docs/performance.svg"
