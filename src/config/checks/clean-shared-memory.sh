#!/bin/bash
# Removes a user's shared memory once that user's last job on the node has ended. Arguments: [FOLDER]
# health.conf: When=after OnFailure=none
((${SLURM_JOB_UID:-0} != 0 && SLUICE_USER_JOBS == 0)) || exit 77
awk -v uid="$SLURM_JOB_UID" 'NR > 1 && $7 == 0 && $8 == uid { print $2 }' /proc/sysvipc/shm | xargs -r -n 1 ipcrm -m
find "${1:-/dev/shm}" -xdev -mindepth 1 -uid "$SLURM_JOB_UID" ! -newerct now '(' ! -type d -o -empty ')' -delete
