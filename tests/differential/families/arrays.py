"""Changes to some tasks of a waiting array, and how the rest are then listed."""
import readers
from case import Family, Probe

INDICES = ["1-6", "0-10:2", "1,3,5-8", "1-9%2"]
TASKS = ["$J", "${J}_3", "${J}_6", "${J}_[1-3]", "${J}_[4,6]", "${J}_[5-20]"]
CHANGES = [
    "scancel {}", "scontrol hold {}", "scontrol uhold {}", "scontrol release {}",
    "scontrol update JobId={} TimeLimit=5", "scontrol update JobId={} Name=other",
    "scontrol update JobId={} Partition=smt", "scontrol update JobId=$J ArrayTaskThrottle=3",
]
FIELDS = ["id", "name", "limit", "partition", "held"]


def generate(random):
    yield Probe(f"submit J as alice sbatch -a {random.choice(INDICES)} -t 10 -b 2091-01-01 --wrap true", needed=True)
    yield Probe("squeue -h -o '%i %K %F'")
    for _ in range(random.randint(1, 3)):
        yield Probe(f"as {random.choice(['alice', 'root'])} {random.choice(CHANGES).format(random.choice(TASKS))}",
                    changes=True)
    yield Probe("squeue -h -r -o '%i|%j|%l|%P|%r' | sed -E 's/(None|BeginTime)$/no/' | sort", readers.columns(*FIELDS))
    # The squeue of 22.05 takes no range of tasks.
    yield Probe(f"squeue -h -r -j {random.choice(TASKS[:3])} -o %i", readers.lines_in_any_order)


FAMILY = Family("arrays", generate)
