"""Jobs of two components: what each gets, and what the script and its steps are told."""
import readers
from case import Family, Probe
from choices import options

SHAPE = {"-n": "1 2", "-c": "1 2"}
# These carry on to the second component. Given only to that, 22.05 lets them leak back to the first.
ONWARD = {"--mem": "500", "-t": "10 20", "-J": "part", "-A": "science", "-q": "high"}
STEPS = ["", "--het-group=0", "--het-group=1", "--het-group=0,1"]
FIELDS = ["id", "name", "CPUs", "limit", "account", "QOS", "memory"]


def generate(random):
    first, second = options(random, SHAPE | ONWARD, 0, 3), options(random, SHAPE, 0, 2)
    step = f"srun {random.choice(STEPS)} -l printenv SLURMD_NODENAME SLURM_PROCID SLURM_NTASKS >step"
    yield Probe(f"submit J as alice sbatch -o out --wrap 'env; {step}' -w n1 {first} : -w n2 {second} && ended $J",
                needed=True)
    yield Probe("squeue -h -t all -j $J -S i -o '%i|%j|%C|%l|%a|%q|%m'", readers.columns(*FIELDS))
    yield Probe("grep ^SLURM out", readers.variables)
    yield Probe("cat step", readers.lines_in_any_order)


FAMILY = Family("heterogeneous", generate)
