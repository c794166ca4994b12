"""A held job with options from flags, directives and variables: is it taken, and what does its record say?"""
import shlex

import readers
from case import Family, Probe
from choices import option_list, options

TIMES = "5 90 1:30 1:00:00 1-0 1-2:03 0-0:0:30 00:00:61 47:59:59 0 UNLIMITED ! 3-0 abc 1:2:3:4 1.5 1h -5 1- ''"
SIZES = "100 1G 2g 1500M 2048K 500MB 1GB 0 3999 6G ! 1T 1.5G 10X -1 G 1GiB ''"
DATES = "2091-03-04 2091-03-04T05:06 2091-03-04T05:06:07 now+1hour now+90minutes now+2days now+600 ! " \
        "2091-13-01 yesterday now+1fortnight 25:00 now-1hour"
COMMON = {
    "-N --nodes": "1 2 3 1-2 2-3 1-9 ! 0 4 2-1 x -1 1k 1.5 ''",
    "-n --ntasks": "1 2 3 4 7 12 ! 0 13 x -1 2.0 ''",
    "-c --cpus-per-task": "1 2 3 4 ! 0 5 x -2 ''",
    "--ntasks-per-node": "1 2 4 ! 0 5 x",
    "-t --time": TIMES,
    "--mem": SIZES,
    "--mem-per-cpu": SIZES,
    "-p --partition": "main short smt gpu main,short gpu,smt ! nope main,nope Main main, ''",
    "-J --job-name": "fit 'two words' a/b 50% é ''",
    "-A --account": "lab science LAB ! bio nope ''",
    "-q --qos": "normal high low HIGH ! nope ''",
    "-o --output": "out.txt %j.out %x-%u.log /dev/null sub/o %A_%a %%j %5j",
    "-e --error": "err.txt %j.err /dev/null",
    "-a --array": "1-3 0-9:3 1,5,7 1-10%2 4 0-0 3,1,2 1-3,2-5 ! 3-1 a 1- 1-5:0 1-3%x -1 1,,2 ''",
    "--gres": "gpu gpu:1 gpu:a100:2 gpu:t4 gpu:0 none gpu:a100:1,gpu:t4:1 ! gpu:5 gpu:v100:1 fpga:1 gpu:x:y gpu:-1",
    "-C --constraint": "ib ssd big ib&ssd ssd|big [ssd|big] ib,big ib*1 (ssd|big)&ib ! nope ssd&big ib& [ib smt",
    "-w --nodelist": "n1 n[1-2] n3,n1 n[2-3] ! n9 t1 n[1- n[2-1]",
    "-x --exclude": "n1 n[1-2] t1 ! n9 n[1-3]",
    "--exclusive": "",
    "--mail-type": "ALL END,FAIL begin NONE TIME_LIMIT_80 ARRAY_TASKS,END REQUEUE ! sometimes END,nope",
    "--mail-user": "bob a@example.org",
    "-D --chdir": "/tmp sub /nowhere",
}
RARE = {
    "--time-min": TIMES,
    "-b --begin": DATES,
    "--deadline": DATES,
    "-d --dependency": "singleton ! afterok:1 afterok after:x nope:1 afterok: ''",
    "-G --gpus": "1 2 a100:1 5 ! 9 0 v100:1 x",
    "--gpus-per-node": "1 t4:2 4 ! 5 x",
    "--gpus-per-task": "1 2 ! 5",
    "--cpus-per-gpu": "1 2 ! 0 9",
    "--mem-per-gpu": "100 1G ! x",
    "--ntasks-per-core": "1 2 ! x",
    "--ntasks-per-socket": "1 2 ! x",
    "--sockets-per-node": "1 2 ! 3",
    "--cores-per-socket": "1 2 ! 5",
    "--threads-per-core": "1 ! 2 3",
    "--mincpus": "1 3 ! 5 x",
    "--hint": "nomultithread multithread compute_bound memory_bound ! fast",
    "-m --distribution": "block cyclic block:cyclic plane=2 *:block cyclic,Pack ! round plane=0 plane",
    "--tmp": "50 150M ! 1G x",
    "-L --licenses": "matlab matlab:2 matlab:4,ansys ! matlab:5 nope matlab:x matlab:0",
    "--nice": "0 10 1000 ! -5 x 99999999999",
    "--comment": "hello 'two words' ''",
    "--signal": "USR1 B:USR1@30 10@5 SIGTERM@120 R:INT ! NOPE USR1@x USR1@70000 0",
    "--export": "ALL NONE A=1 ALL,A=1",
    "--open-mode": "append truncate ! x",
    "-i --input": "in.txt /dev/null",
    "--prefer": "ssd big ! nope",
    "--switches": "1 1@10 ! x",
    "--kill-on-invalid-dep": "yes no ! x",
    "--wait-all-nodes": "0 1 ! 2",
    "--reservation": "nope",
    "--priority": "5 ! x",
    "--requeue": "", "--no-requeue": "", "-k --no-kill": "", "-O --overcommit": "", "-s --oversubscribe": "",
    "--contiguous": "", "--spread-job": "", "--use-min-nodes": "", "--exclusive=user": "", "--parsable": "",
}
VARIABLES = {
    "SBATCH_PARTITION": "short smt ! nope", "SBATCH_TIMELIMIT": "20 1:00:00 ! x", "SBATCH_ACCOUNT": "science ! nope",
    "SBATCH_JOB_NAME": "named", "SBATCH_QOS": "high", "SBATCH_MEM_PER_NODE": "200 ! x", "SBATCH_MEM_PER_CPU": "200",
    "SBATCH_CONSTRAINT": "ssd", "SBATCH_OUTPUT": "from-variable", "SBATCH_EXCLUSIVE": "exclusive user",
    "SBATCH_ARRAY_INX": "1-2", "SBATCH_NO_REQUEUE": "1",
}


def generate(random):
    chosen = option_list(random, COMMON, 1, 3) + option_list(random, RARE, 0, 2)
    if any("gpu" in option for option in chosen) and random.random() < 0.9:
        chosen.append("-p gpu")
    directives = [option for option in chosen if random.random() < 0.3]
    flags = [option for option in chosen if option not in directives]
    variables = f"env {options(random, VARIABLES, 1, 2)} " if random.random() < 0.15 else ""
    sbatch = f"as alice {variables}sbatch {' '.join(flags)}"
    # Of a held job, Slurm does not ask whether it fits.
    yield Probe(f"script {shlex.join(directives)}; {sbatch} --test-only job.sh", needed=True)
    yield Probe(f"submit J {sbatch} -H job.sh", needed=True)
    yield Probe("scontrol show job $J", readers.record)


FAMILY = Family("submission", generate)
