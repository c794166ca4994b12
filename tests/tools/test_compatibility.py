import subprocess


def test_the_page_is_current(root):
    page = subprocess.run([root / "tools/compatibility-page"], check=True, stdout=subprocess.PIPE, text=True).stdout
    assert (root / "docs/compatibility.md").read_text() == page, "run: tools/compatibility-page >docs/compatibility.md"
