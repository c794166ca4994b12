"""A folder of src/ includes only from the folders that its CMakeLists.txt names under USES, and from theirs."""
import re

import pytest


@pytest.fixture(scope="module")
def reach(root):
    uses = {}
    for listing in root.glob("src/*/CMakeLists.txt"):
        named = re.findall(r"\bUSES\s+([a-z0-9_\s]+)", re.sub("#.*", "", listing.read_text()))
        uses[listing.parent.name] = " ".join(named).split()

    def from_folder(folder, way=()):
        assert folder not in way, f"a cycle: {' > '.join([*way, folder])}"
        return {folder}.union(*(from_folder(used, (*way, folder)) for used in uses[folder]))

    return {folder: from_folder(folder) for folder in uses}


def includes(root):
    found = [(file.relative_to(root / "src"), name)
             for file in root.glob("src/**/*") if file.suffix in (".h", ".cpp", ".c")
             for name in re.findall(r'(?m)^\s*#\s*include\s*(["<].*?)[">]', file.read_text())]
    assert found
    return found


def test_includes_obey_uses(root, reach):
    assert [f"{file} includes {name[1:]}" for file, name in includes(root)
            if name.startswith('"') and name[1:].split("/")[0] not in reach[file.parts[0]]] == []


@pytest.mark.parametrize("folder", ["cli", "supervisor", "core"])
def test_small_programs_and_the_core_use_neither_tls_nor_the_store(reach, folder):
    assert not reach[folder] & {"net", "store"}


@pytest.mark.parametrize("library, folders", [
    ("boost/asio", {"net"}), ("openssl/", {"api", "net", "store"}), ("sqlite3", {"store"})])
def test_heavy_libraries_stay_in_their_folders(root, library, folders):
    assert {file.parts[0] for file, name in includes(root) if name.startswith("<" + library)} == folders
