"""Which jobs scancel's filters and operands reach."""
import readers
from case import Family, Probe
from choices import options

QUEUE = ("submit A as alice sbatch -H -J one --wrap true && "
         "submit B as alice sbatch -H -J two -p short -q high -A science -a 1-4 --wrap true && "
         "submit C as bob sbatch -H -J one -p main,short --wrap true && "
         "submit D as alice salloc -J two -w n2 --no-shell && submit E as carol salloc -J three -p smt --no-shell")
FILTERS = {
    "-u --user": "alice bob carol root ! nobody-here", "-n --name --jobname": "one two three ONE one,two",
    "-p --partition": "main short smt main,short ! nope", "-A --account": "lab science bio LAB ! nope",
    "-q --qos": "normal high ! nope", "-t --state": "PENDING RUNNING pd R suspended ! COMPLETED nope",
    "-w --nodelist": "n2 n[1-3] t1,n1 ! n9", "--me": "", "-Q": "",
}
OPERANDS = ["$A", "$B", "$C", "$D", "${B}_2", "${B}_[1-2]", "${B}_[1,4]", "${B}_9", "${A}_1", "$D.0", "$A,$C", "1", "x"]


def generate(random):
    yield Probe(QUEUE, needed=True)
    operands = random.sample(OPERANDS, random.randint(0, 2))
    user = random.choice(["root", "alice", "alice", "bob"])
    yield Probe(f"as {user} scancel {options(random, FILTERS, not operands, 2)} {' '.join(operands)}")
    yield Probe("squeue -h -r -t PD,R -o %i", readers.lines_in_any_order)


FAMILY = Family("cancelling", generate)
