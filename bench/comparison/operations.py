"""The table of `survey`: each feature, through each interface that reaches it."""
from typing import NamedTuple


class Operation(NamedTuple):
    """A command line, or a method, a path and a body. `survey` fills in the names in braces."""
    action: str
    before: str = ""  # untimed, like `after`
    after: str = ""
    grows: bool = False  # its work must grow with the cluster
    peer: bool = True  # Slurm 22.05 has it
    once: bool = False  # it uses up its input


def listing(action: str, peer: bool = True) -> Operation:
    return Operation(action, grows=True, peer=peer)


def mass_change(action: str) -> Operation:
    return Operation(action, grows=True, once=True)


def ours(action: str, before: str = "") -> Operation:
    return Operation(action, before, peer=False)


HELD = "sbatch --parsable -H -pmain job.sh"  # as `before`, it gives {made}
RESERVE = "scontrol create ReservationName=r{serial} StartTime=now+30days Duration=60 Users=root Flags=IGNORE_JOBS"
UNRESERVE = "scontrol delete ReservationName=r{serial}"
DRAIN = "scontrol update NodeName={%s} State=DRAIN Reason=survey"
UNDRAIN = "scontrol update NodeName={%s} State=UNDRAIN"
ADD_USER = "sacctmgr -i add user new{serial} Account={account}"
PERIOD = "start=now-1days end=now+1hours"

OPERATIONS = [
    Operation("sbatch -pmain -N2 --gres=gpu:2 job.sh"),
    Operation("sbatch -pmain --array=1-{size} job.sh", after="scancel {printed}"),
    Operation("sbatch -pmain --dependency=afterok:{job} job.sh"),
    Operation("sbatch -pmain --dependency=singleton -J{name} job.sh"),
    Operation("sbatch -pmain -N2 --test-only job.sh"),
    Operation("srun true"),
    Operation("srun -N4 --gres=gpu:1 true"),
    Operation("srun --jobid={running} --overlap true"),
    Operation("salloc true"),
    Operation("sbcast -f --jobid={running} job.sh copy.sh"),
    Operation("sstat -a {running}"),

    listing("squeue"),
    Operation("squeue -j {job}"),
    Operation("squeue -n {name}"),
    Operation("squeue -w {node}"),
    Operation("squeue -p live"),
    Operation("squeue -t running"),
    Operation("squeue -s"),
    Operation("squeue -A {account}"),
    listing("squeue -u {user}"),
    listing("squeue --start"),
    listing("squeue -S -p,u -O JobID,UserName,PriorityLong,tres-alloc,Reason"),
    listing("squeue --json"),
    listing("sinfo"),
    listing("sinfo -Nl"),
    listing("sinfo -R"),
    listing("sinfo -O NodeList,Gres,GresUsed"),
    listing("sinfo --json"),
    Operation("sinfo -n {node}"),
    Operation("scontrol show job {job}"),
    listing("scontrol show job"),
    Operation("scontrol show node {node}"),
    listing("scontrol show node"),
    Operation("scontrol show partition"),
    Operation("scontrol show config"),
    Operation("scontrol show licenses"),
    listing("scontrol show topology"),
    listing("scontrol show assoc_mgr"),
    Operation("scontrol write batch_script {job} -"),
    Operation("scontrol token"),
    listing("sprio"),
    Operation("sprio -j {job}"),
    listing("sshare -a"),
    Operation("sshare -A {account} -a"),
    Operation("sdiag"),

    Operation("scontrol update JobId={job} TimeLimit={serial}"),
    Operation("scontrol hold {job}", after="scontrol release {job}"),
    Operation("scontrol release {job}", before="scontrol hold {job}"),
    Operation("scontrol hold {hundredth}", after="scontrol release {hundredth}", grows=True),
    Operation("scontrol top {job}", grows=True),
    Operation("scontrol suspend {running}", after="scontrol resume {running}", once=True),
    Operation("scontrol requeue {running}", once=True),
    Operation(DRAIN % "node", after=UNDRAIN % "node"),
    Operation(DRAIN % "nodes", after=UNDRAIN % "nodes", grows=True),
    Operation("scontrol update NodeName={node} Weight={serial}"),
    Operation("scontrol update PartitionName=live MaxTime={serial}-0"),
    Operation(f"{RESERVE} NodeCnt=4", after=UNRESERVE),
    Operation(UNRESERVE, before=f"{RESERVE} NodeCnt=4"),
    Operation("scontrol show reservation", before=f"{RESERVE} NodeCnt=4", after=UNRESERVE),
    Operation("strigger --set --jobid={job} --fini --offset={serial} --program=/bin/true"),
    Operation("strigger --get"),
    ours("scrontab crontab"),
    ours("scrontab -l"),
    Operation("scancel {made}", before=HELD),

    Operation("sacct -j {job}"),
    Operation("sacct -a -A {account}"),
    Operation("sacct -a --name={name}"),
    listing("sacct -a"),
    listing("sacct -a --json"),
    listing("sacctmgr show associations"),
    listing("sacctmgr show associations tree"),
    listing("sacctmgr show users withassoc"),
    listing("sacctmgr dump test file=dump.cfg"),
    Operation("sacctmgr show associations account={account}"),
    Operation("sacctmgr show qos"),
    Operation(ADD_USER),
    Operation("sacctmgr -i delete user new{serial}", before=ADD_USER),
    Operation("sacctmgr -i modify account {account} set GrpJobs=1{serial}"),
    Operation("sacctmgr -i modify qos normal set MaxJobsPerUser=100{serial}"),
    Operation(f"sreport cluster utilization {PERIOD}"),
    listing(f"sreport cluster AccountUtilizationByUser {PERIOD}"),
    listing(f"sreport job SizesByAccount {PERIOD}"),

    Operation("POST /slurm/{v}/job/submit {submission}"),
    Operation("GET /slurm/{v}/job/{job}"),
    Operation("DELETE /slurm/{v}/job/{made}", before=HELD),
    ours('POST /slurm/{v}/job/{job} {{"comment":"{serial}"}}'),
    listing("GET /slurm/{v}/jobs"),
    ours("GET /slurm/{v}/jobs?limit=100"),
    Operation("GET /slurm/{v}/node/{node}"),
    listing("GET /slurm/{v}/nodes"),
    Operation("GET /slurm/{v}/partitions"),
    Operation("GET /slurm/{v}/diag"),
    listing("GET /slurm/{v}/shares", peer=False),
    Operation("GET /slurmdb/{v}/job/{job}"),
    listing("GET /slurmdb/{v}/jobs"),
    listing("GET /slurmdb/{v}/associations"),
    listing("GET /slurmdb/{v}/users"),
    Operation("GET /slurmdb/{v}/account/{account}"),
    Operation("GET /slurmdb/{v}/qos"),
    Operation("GET /openapi/v3"),
    listing("GET /metrics", peer=False),

    ours("sluice why {job}"),
    ours("sluice why {node}"),
    ours("sluice health"),
    ours("sluice events --once"),
    listing("sluice plan", peer=False),
    listing("sluice check {conf}", peer=False),
    ours("GET /sluice/v1/jobs/{job}"),
    ours("GET /sluice/v1/health"),
    ours("GET /sluice/v1/queue?node={node}"),
    *(listing(f"GET /sluice/v1/{page}", peer=False) for page in ("queue", "nodes", "plan", "usage", "waits", "shares")),

    Operation("srun --qos=urgent -N4 -c16 true", before="sbatch -N4 -c16 --no-requeue beacon.sh", once=True),
    mass_change("scontrol reconfigure"),
    Operation("sbatch -pmain -Jafter-reconfigure job.sh", before="scontrol reconfigure", once=True),
    Operation("scancel -n {name}", once=True),
    Operation("scancel -A {account}", once=True),
    Operation("scancel -w {node}", once=True),
    mass_change("scancel -u {user} -t pending"),
    mass_change("scancel -p main"),
]
