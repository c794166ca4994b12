"""A rule that covers some differences."""
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Explanation:
    """The patterns must match the fact's whole name, and somewhere in the two values and in the case's commands."""
    reason: str
    fact: str
    slurm: str = ""
    sluice: str = ""
    commands: str = ""
    # What else differs in the case follows from this.
    ends_case: bool = False

    def covers(self, difference):
        texts = [(self.slurm, difference.slurm), (self.sluice, difference.sluice),
                 (self.commands, "\n".join(difference.commands))]
        return re.fullmatch(self.fact, difference.fact) and all(re.search(*pair, re.DOTALL) for pair in texts)
