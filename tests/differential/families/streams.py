"""srun's input, output, environment and exit status."""
import readers
from case import Family, Probe
from choices import options

OPTIONS = {
    "-o --output": "out out.%t %j.%s.%n out-%3t none 1 %x.%u /dev/null ! nowhere/out",
    "-e --error": "err err.%t none ! nowhere/err", "-i --input": "0 1 all none in ! missing",
    "-l --label": "", "-u --unbuffered": "", "--open-mode": "append truncate", "-Q": "", "-J": "part",
    "--export": "ALL NONE A ALL,B=2 A=3,B", "-D --chdir": "sub", "--task-prolog": "PROLOG",
}
COMMANDS = [
    "/bin/echo hello", "/bin/cat", "/bin/sh -c 'echo out $SLURM_PROCID; echo err >&2'",
    "/bin/sh -c 'echo ${A-no} ${B-no} $PWD'", "/bin/sh -c 'exit $((SLURM_PROCID + 2))'", "/bin/sh -c 'kill -9 $$'",
    "/usr/bin/printf 'a\\n\\nb\\n'", "./missing", "./in", "--multi-prog ranks",
]
FILES = ("echo line >in; echo old >out; chmod 666 out; mkdir -m 777 sub; "
         "printf '0 /bin/echo first %%t\\n* /bin/echo rest %%o\\n' >ranks; "
         "printf '#!/bin/sh\\necho export B=prolog\\n' >prolog; chmod +x prolog")
# What Slurm and Sluice say of a failure is theirs to word.
OWN_LINES = "grep -vE 'srun: |slurmstepd|sluice|error: '"


def generate(random):
    size = random.choice(["-n2", "-N2 -n2", "-N2 -n3"])
    yield Probe(f"{FILES}; submit J as alice salloc {size} --no-shell", needed=True)
    chosen = options(random, OPTIONS, 1, 3).replace("PROLOG", "$PWD/prolog")
    yield Probe(f"echo typed | A=1 as alice timeout 20 srun --jobid=$J {size} {chosen} "
                f"{random.choice(COMMANDS)} 2>.errors | {OWN_LINES}; (exit ${{PIPESTATUS[1]}})",
                readers.lines_in_any_order)
    yield Probe(f"grep -r '' --exclude=prolog --exclude=ranks . | {OWN_LINES}", readers.lines_in_any_order)
    yield Probe("ls . sub")


FAMILY = Family("streams", generate)
