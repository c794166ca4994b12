"""What a family of cases is made of."""
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

import readers


@dataclass(frozen=True)
class Probe:
    """A line of shell, with helpers.sh in scope. `read` turns its output into named facts, compared one by one."""
    command: str
    read: Callable[[str], dict[str, str]] = readers.text
    # Later probes build on this one, so the case ends where it fails or its status differs.
    needed: bool = False
    # It changes the cluster, so later probes are not compared if only one side took it.
    changes: bool = False


@dataclass(frozen=True)
class Family:
    name: str
    generate: Callable[[Random], Iterable[Probe]]
    before_all: str = ""
    after_each: str = "clear_queue"
    after_all: str = ""
