#!/bin/bash
# Lets everybody read the layers that a job has put in enroot's shared cache. Arguments: [FOLDER]
# health.conf: When=after OnFailure=none
cache=${1:-/var/cache/enroot}
[[ -d $cache && -n $SLURM_JOB_UID ]] || exit 77
# As their owner, so that no link can lead root elsewhere.
as_owner=()
((EUID != 0)) || as_owner=(setpriv --reuid "$SLURM_JOB_UID" --regid "$SLURM_JOB_GID" --clear-groups)
cd / && "${as_owner[@]}" find "$cache" -maxdepth 1 -type f -uid "$SLURM_JOB_UID" -regextype egrep \
  -regex '.*/[0-9a-f]{64}' ! -perm -444 -exec chmod a+r '{}' +
