"""Hides what differs between any two runs. A stand-in is as wide as its original, so that columns still compare."""
import re
from datetime import datetime, timezone

JOB_ID = re.compile(r"(?<!\d)71\d{5}(?!\d)")  # See FirstJobId in slurm.conf.
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
# Cases name only times from this year on. Earlier ones come from the clock.
FIRST_NAMED_YEAR = 2090


def normalise(output, folder, job_ids):
    """`job_ids` are those that were submitted, in order. Array tasks get theirs when they start."""
    def job(found):
        return f"job{job_ids.index(found[0]) + 1:04}" if found[0] in job_ids else "jobTASK"

    def time(found):
        if int(found[0][:4]) >= FIRST_NAMED_YEAR:
            return found[0]
        ahead = datetime.fromisoformat(found[0]).replace(tzinfo=timezone.utc) - datetime.now(timezone.utc)
        return ("FUTURE" if ahead.total_seconds() > 30 else "PAST").ljust(len(found[0]), "_")

    output = output.replace(str(folder), "DIR".ljust(len(str(folder)), "_"))
    return TIMESTAMP.sub(time, JOB_ID.sub(job, output))
