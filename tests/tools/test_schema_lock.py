"""Records and messages are encoded by position, so a member that moves would garble stores and older peers."""
import subprocess

import pytest

SOURCE = """
namespace sluice {
enum class Colour : std::uint8_t {
  Red,  // A comment; with {marks}.
  Green,
};
struct Inner {
  Colour colour = Colour::Red;
  bool is_red() const { return colour == Colour::Red; }
  std::vector<int> sizes{};
  bool operator==(const Inner&) const = default;
};
struct Unsent { int a; int b; };
inline int helper(int x) { return x; }
namespace wire {
using InnerPtr = std::shared_ptr<const Inner>;
struct Ping {};
struct Outer {
  InnerPtr inner;
  std::variant<Ping, Inner> body;
};
}
}
SLUICE_CODEC(sluice::wire::Outer);
"""


def lock(root, *options):
    return subprocess.run([root / "tools/schema-lock", *options], capture_output=True, text=True)


def test_source_keeps_to_the_lock(root):
    checked = lock(root, "--check")
    assert (checked.returncode, checked.stderr) == (0, "")


@pytest.fixture
def sample(root, tmp_path):
    for folder in ("src", "tests/tools"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "src/types.cpp").write_text(SOURCE)
    assert lock(root, "--root", tmp_path).returncode == 0
    return tmp_path


def test_lock_lists_all_that_is_encoded(sample):
    assert (sample / "tests/tools/schema.lock").read_text().splitlines() == [
        "sluice::Colour Red Green", "sluice::Inner colour sizes", "sluice::wire::Outer inner body",
        "sluice::wire::Outer::body Ping Inner"]


@pytest.mark.parametrize("old, new, complaint", [
    ("Green,", "Green, Blue,", ""),
    ("sizes{};", "sizes{}; int more = 0;", ""),
    ("int a; int b;", "int b;", ""),
    ("Green,", "Blue, Green,", "sluice::Colour: position 2 must stay Green\n"),
    ("std::vector<int> sizes{};", "", "sluice::Inner: position 2 must stay sizes\n"),
    ("<Ping, Inner>", "<Inner, Ping>", "sluice::wire::Outer::body: position 1 must stay Ping\n"),
])
def test_only_additions_at_the_end_pass(root, sample, old, new, complaint):
    (sample / "src/types.cpp").write_text(SOURCE.replace(old, new))
    assert lock(root, "--root", sample).stderr == complaint
