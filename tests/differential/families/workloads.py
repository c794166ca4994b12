"""A few jobs that end in different ways, depend on one another and write files."""
import readers
from case import Family, Probe

ENDINGS = ["true", "true", "exit 1", "exit 3", "exit 255", "kill -TERM $$", "kill -KILL $$", "no-such-command",
           "srun true", "srun false", "srun sh -c \"exit 7\"; true", "exit ${SLURM_ARRAY_TASK_ID:-0}"]
ARRAYS = ["", "", "", "-a 0-1", "-a 1,3", "-a 0-2%1"]
OUTPUTS = ["", "", "-o %x.out", "-o %x-%a.%u", "-o %x.%n.%t", "-o %x-%3a -e %x.err", "-o %x%%", "-o %x.%s"]
KINDS = ["afterok", "afterok", "afterany", "afternotok", "after", "aftercorr"]
FIELDS = ["JobID", "JobName", "State", "ExitCode", "DerivedExitCode", "NTasks"]


def dependency(random, earlier):
    terms = [f"{random.choice(KINDS)}:${name}" for name in random.sample(earlier, random.randint(1, len(earlier)))]
    return f"--kill-on-invalid-dep=yes -d \"{random.choice(',?').join(terms)}\""


def generate(random):
    names = list("ABC")[:random.randint(1, 3)]
    for index, name in enumerate(names):
        words = [f"-J {name}", random.choice(ARRAYS), random.choice(OUTPUTS),
                 dependency(random, names[:index]) if index else "-H"]
        yield Probe(f"submit {name} as alice sbatch {' '.join(filter(None, words))} "
                    f"--wrap 'echo ran; {random.choice(ENDINGS)}'", needed=True)
    jobs = ",".join(f"${name}" for name in names)
    yield Probe(f"scontrol release $A && ended {jobs}", needed=True)
    yield Probe(f"squeue -h -r -t all -j {jobs} -O 'JobArrayID:|,State:|,Reason:|,exit_code:|' | sort",
                readers.columns("JobArrayID", "State", "Reason", "exit_code"))
    yield Probe("grep -rl ran . | sort")
    if random.random() < 0.3:  # Slurm takes seconds to record them.
        yield Probe(f"recorded {jobs} && sacct -a -n -P -j {jobs} -o {','.join(FIELDS)} | sort",
                    readers.columns(*FIELDS))


FAMILY = Family("workloads", generate)
