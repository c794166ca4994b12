"""srun inside an allocation: where its tasks go, and what they are told."""
import readers
from case import Family, Probe
from choices import options

ALLOCATIONS = ["-N3 -n12", "-N2 -n4", "-N2 --ntasks-per-node=2 -c2", "-N3 --exclusive", "-N1 -n1 -c4", "-N2",
               "-w n[1-2] -n7 --mem=1G", "-p smt -N2 --ntasks-per-node=4"]
SHAPE = {"-N": "1 2 3 1-2 ! 4", "-n": "1 2 3 4 5 6 ! 13", "-c": "1 2 ! 5", "--ntasks-per-node": "1 2 3"}
DETAILS = {
    "-m": "block cyclic plane=2 block,Pack block,NoPack", "-O": "", "--exact": "", "--exclusive": "", "--overlap": "",
    "-w": "n1 n2 n[1-2] ! n9", "-x": "n1 n2", "-r": "0 1 ! 5", "--mem": "50 0 ! 9G", "--mem-per-cpu": "50 ! 9G",
    "--gres": "none", "-J": "part", "--export": "ALL,SLURM_MINE=1 NONE", "-E": "",
}

GPU_ALLOCATIONS = ["-N1 -n4 --gres=gpu:4", "-N1 -n2 --gres=gpu:t4:2", "-n2 -G2", "-n4 --gpus-per-task=1",
                   "-N2 -n4 --gpus-per-node=2"]
GPU_STEPS = {
    "--gres": "gpu:1 gpu:2 gpu:t4:1", "-G": "1 2", "--gpus-per-task": "1", "--gpus-per-node": "1",
    "--gpu-bind": "none single:1 map_gpu:0 per_task:1",
}


def generate(random):
    if random.random() < 0.25:
        allocation = f"-p gpu {random.choice(GPU_ALLOCATIONS)}"
        step = f"{random.choice(['', '-N1 -n1', '-N1 -n2', '-N1 -n1 --exact'])} {options(random, GPU_STEPS, 0, 1)}"
    else:
        allocation = random.choice(ALLOCATIONS)
        step = f"{options(random, SHAPE, 0, 2)} {options(random, DETAILS, 0, 1)}"
    yield Probe(f"as alice salloc -Q -I5 {allocation} timeout 20 srun -I2 -l {step} /usr/bin/env "
                ">out && grep -E '^ *[0-9]+: (SLURM|CUDA)' out", readers.variables)


FAMILY = Family("steps", generate)
