import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def programs(root):
    return Path(os.environ.get("SLUICE_BIN", root / "build/bin"))
