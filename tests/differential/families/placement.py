"""What a request gets on an idle cluster, and the variables that say so."""
import readers
from case import Family, Probe
from choices import options

SHAPE = {
    "-N": "1 2 2 1-2 3", "-n": "1 2 3 4 5 8", "-c": "1 2 3 4", "--ntasks-per-node": "1 2 3 4",
}
DETAILS = {
    "--mem": "500 3G 0", "--mem-per-cpu": "200 1500", "--exclusive": "", "-O": "", "--mincpus": "2 3",
    "-m": "block cyclic plane=2", "--hint": "nomultithread compute_bound", "--ntasks-per-core": "1",
    "--threads-per-core": "1", "--ntasks-per-socket": "1 2", "-J": "fit", "-A": "science", "-q": "high",
}
BY_PARTITION = {
    "main": {"-w": "n2 n[2-3]", "-x": "n1", "-C": "ssd big ssd|big"},
    "short": {},
    "smt": {},
    "gpu": {"--gres": "gpu:1 gpu:t4:2 gpu:3", "-G": "1 2 5", "--gpus-per-node": "1 a100:2", "--gpus-per-task": "1 2"},
}


def request(random):
    partition = random.choices(list(BY_PARTITION), [6, 1, 2, 3])[0]
    own = BY_PARTITION[partition]
    words = [f"-p {partition}", options(random, SHAPE, 0, 2), options(random, DETAILS, 0, 1),
             options(random, own, partition == "gpu", min(len(own), 1))]
    return " ".join(filter(None, words))


def generate(random):
    wanted = request(random)
    command = random.choices(["sbatch", "salloc", "srun"], [2, 1, 2])[0]
    if command == "sbatch":
        yield Probe(f"submit J as alice sbatch {wanted} -o out --wrap env && ended $J", needed=True)
        yield Probe("grep -E '^(SLURM|CUDA)' out", readers.variables)
        yield Probe("scontrol show job $J | grep -E 'NumNodes|NodeList'", readers.record)
    else:
        label = "-l " * (command == "srun")
        yield Probe(f"as alice {command} -I5 {label}{wanted} env >out && grep -E '^( *[0-9]+: )?(SLURM|CUDA)' out",
                    readers.variables)


FAMILY = Family("placement", generate)
