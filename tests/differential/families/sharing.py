"""A few allocations in a row: which of them still fit, and what they leave of the nodes."""
import readers
from case import Family, Probe
from choices import options

# Each names its nodes, so that what is left does not depend on how a scheduler breaks ties.
PLACES = {
    "-w n1": {"-C": "ssd"},
    "-w n[1-2] -N2": {},
    "-p smt -w t1": {"--ntasks-per-core": "1", "--threads-per-core": "1"},
    "-p gpu -w g1": {"--gres": "gpu:1 gpu:3 gpu:t4:1 gpu:a100:2", "--gpus": "1 2"},
}
SIZES = {
    "-c": "1 2 3", "--ntasks-per-node": "1 2", "--mem": "1000 2500 0", "--mem-per-cpu": "900", "--exclusive": "",
    "-L": "matlab:3 ansys", "--mincpus": "3", "-s": "",
}
NODE_FIELDS = ["NodeList", "CPUsState", "AllocMem"]


def generate(random):
    place = random.choice(list(PLACES))
    for name in "ABC":
        wanted = f"{options(random, SIZES, 0, 2)} {options(random, PLACES[place], 0, min(len(PLACES[place]), 1))}"
        user = random.choice(["alice", "bob"])
        yield Probe(f"submit {name} as {user} salloc -I --no-shell -J {name} {place} {wanted}", changes=True)
    yield Probe("squeue -h -S j -o '%j|%C|%m|%N'", readers.columns("name", "CPUs", "memory", "nodes"))
    yield Probe(f"sinfo -h -N -p main,smt,gpu -O '{':|,'.join(NODE_FIELDS)}:'", readers.columns(*NODE_FIELDS))
    yield Probe("scontrol -o show licenses | sort", readers.record)


FAMILY = Family("sharing", generate)
