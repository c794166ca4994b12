"""Finds the differences between two sides' outcomes of a case."""
from dataclasses import dataclass

import readers

ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    commands: tuple[str, ...]  # The case, up to the probe that differs.
    fact: str
    slurm: str
    sluice: str


def status_text(outcome):
    return f"{outcome.status} {outcome.errors.strip()}".strip()


def differing_facts(probe, slurm, sluice):
    if slurm.status != sluice.status:
        return [("status", status_text(slurm), status_text(sluice))]
    reasons = [readers.refusal(side.errors) for side in (slurm, sluice)]
    if all(reasons) and reasons[0] != reasons[1]:
        return [("refusal", *reasons)]
    theirs, ours = probe.read(slurm.output), probe.read(sluice.output)
    names = ["rows"] if theirs.get("rows") != ours.get("rows") else theirs | ours
    pairs = [(name, theirs.get(name, ABSENT), ours.get(name, ABSENT)) for name in names]
    return [pair for pair in pairs if pair[1] != pair[2]]


def differences(probes, slurm_outcomes, sluice_outcomes):
    """Each is given once, where it first shows."""
    seen = set()
    for index, (probe, slurm, sluice) in enumerate(zip(probes, slurm_outcomes, sluice_outcomes)):
        for found in differing_facts(probe, slurm, sluice):
            if found not in seen:
                seen.add(found)
                yield Difference(tuple(earlier.command for earlier in probes[:index + 1]), *found)
        if probe.changes and slurm.status != sluice.status:
            return
