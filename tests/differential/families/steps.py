"""srun inside an allocation: where its tasks go, and what they are told."""
import readers
from case import Family, Probe
from choices import options

ALLOCATIONS = ["-N3 -n12", "-N2 -n4", "-N2 --ntasks-per-node=2 -c2", "-N3 --exclusive", "-N1 -n1 -c4", "-N2",
               "-w n[1-2] -n7 --mem=1G", "-p smt -N2 --ntasks-per-node=4", "-p gpu -N2 -n4 --gpus-per-node=2"]
SHAPE = {"-N": "1 2 3 1-2 ! 4", "-n": "1 2 3 4 5 6 ! 13", "-c": "1 2 ! 5", "--ntasks-per-node": "1 2 3"}
DETAILS = {
    "-m": "block cyclic plane=2 block,Pack block,NoPack", "-O": "", "--exact": "", "--exclusive": "", "--overlap": "",
    "-w": "n1 n2 n[1-2] ! n9", "-x": "n1 n2", "-r": "0 1 ! 5", "--mem": "50 0 ! 9G", "--mem-per-cpu": "50 ! 9G",
    "--gres": "none gpu:1", "--gpus-per-task": "1", "-J": "part", "--export": "ALL,SLURM_MINE=1 NONE", "-E": "",
}


def generate(random):
    step = f"{options(random, SHAPE, 0, 2)} {options(random, DETAILS, 0, 1)}".strip()
    yield Probe(f"as alice salloc -Q -I5 {random.choice(ALLOCATIONS)} timeout 20 srun -I2 -l {step} /usr/bin/env "
                ">out && grep -E '^ *[0-9]+: (SLURM|CUDA)' out", readers.variables)


FAMILY = Family("steps", generate)
