"""A site's year, as the files that `sluice import` and `sacctmgr load` read."""
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DAY = 86_400
DAYS = 365
CLUSTER = "test"
# On each day this user runs this many jobs, all under that day's name.
REGULAR, JOBS_A_DAY = "user0", 100
USERS_IN_ACCOUNT = 24
FIRST_UID = 20_000
COLUMNS = ("JobID|JobIDRaw|JobName|User|UID|Group|GID|Account|Partition|QOS|State|ExitCode|Submit|Eligible|Start|End|"
           "NodeList|Timelimit|ReqTRES|AllocTRES|NTasks|UserCPU|MaxRSS|WorkDir|SubmitLine\n")


class Site(NamedTuple):
    jobs: int
    associations: int
    first_day: int  # in seconds

    @property
    def accounts(self) -> int:
        return max(self.associations // (USERS_IN_ACCOUNT + 1), 2)

    @property
    def users(self) -> int:
        """Each is in two accounts."""
        return self.accounts * USERS_IN_ACCOUNT // 2

    def account_of(self, user: int) -> int:
        return user // USERS_IN_ACCOUNT


def name_of_day(day: int) -> str:
    return f"workflow-{day * 2_654_435_761 % (1 << 32):08x}"


def write_associations(site: Site, path: Path) -> None:
    with path.open("w") as file:
        file.write(f"Cluster - '{CLUSTER}':Fairshare=1:QOS='normal'\nParent - 'root'\n")
        file.writelines(f"Account - 'account{account}':Fairshare={1 + account % 10}\n"
                        for account in range(site.accounts))
        for account in range(site.accounts):
            file.write(f"Parent - 'account{account}'\n")
            for seat in range(account * USERS_IN_ACCOUNT, (account + 1) * USERS_IN_ACCOUNT):
                user = seat % site.users
                file.write(f"User - 'user{user}':DefaultAccount='account{site.account_of(user)}':Fairshare=1\n")


def history_lines(site: Site) -> Iterator[str]:
    """Users submit in bursts of ten, of which a fifth are arrays. One burst in a thousand runs for two weeks."""
    chance = random.Random(5)
    bursts_a_day = site.jobs // 10 // DAYS + 1
    regular_every = max(bursts_a_day * 10 // JOBS_A_DAY, 1)
    for burst in range(site.jobs // 10):
        day, place = divmod(burst, bursts_a_day)
        regular = place % regular_every == 0 and place // regular_every < JOBS_A_DAY // 10
        user = 0 if regular else chance.randrange(1, site.users)
        name = name_of_day(day) if regular else f"run-{chance.getrandbits(32):08x}"
        is_array = not regular and chance.random() < 0.2
        submit = site.first_day + day * DAY + place * (DAY - 3600) // bursts_a_day
        start = submit + chance.randrange(600)
        length = 600 if regular else 14 * DAY if chance.random() < 0.001 else int(chance.expovariate(1 / 7200)) + 1
        cpus, node = chance.choice((1, 1, 1, 4, 16)), chance.randrange(1, 1000)
        size = f"cpu={cpus},mem={2 * cpus}G,node=1"
        who = f"{name}|user{user}|{FIRST_UID + user}|staff|50|account{site.account_of(user)}|main|normal"
        where = f"n{node}|14-00:00:00|billing={cpus},{size}|billing={cpus},{size}||||/home/user{user}/project|" \
                f"sbatch -J {name} -c{cpus} --mem={2 * cpus}G job.sh\n"
        for task in range(10):
            job = burst * 10 + task + 1
            shown = f"{burst * 10 + 1}_{task}" if is_array else job
            outcome = "FAILED|1:0" if job % 17 == 0 else "COMPLETED|0:0"
            end = start + length + task
            yield f"{shown}|{job}|{who}|{outcome}|{submit}|{submit}|{start}|{end}|{where}"
            step = f"||||||||{outcome}|{start}|{start}|{start}|{end}|n{node}|||{size}|"
            yield f"{shown}.batch|{job}.batch|batch{step}1|09:41.250|{job % 900_000}K||\n"
            if task == 0:
                yield f"{shown}.0|{job}.0|solver{step}{cpus}|10:00.000|{cpus}G||srun solver\n"


def write_history(site: Site, path: Path) -> None:
    with path.open("w") as file:
        file.write(COLUMNS)
        file.writelines(history_lines(site))
