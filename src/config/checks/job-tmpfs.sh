#!/bin/bash
# Gives each job a folder FOLDER/job_ID on a tmpfs, and deletes it afterwards. Arguments: [FOLDER]
# health.conf: When=before,after OnFailure=none
[[ -n ${SLURM_JOB_ID:-} && -n ${SLURM_JOB_UID:-} && -n ${SLURM_JOB_GID:-} ]] || exit 77
parent=${1:-/run/sluice-jobs}
mkdir -p -- "$parent" || exit 99
if [[ -L $parent || ! -O $parent || -n $(find "$parent" -maxdepth 0 -perm /022) ]]; then
  echo "others can write to $parent"
  exit 99
fi
rm -rf --one-file-system -- "$parent/job_$SLURM_JOB_ID" || exit 1
[[ $SLUICE_CHECK_WHEN != before ]] || install -d -m 700 -o "$SLURM_JOB_UID" -g "$SLURM_JOB_GID" "$parent/job_$SLURM_JOB_ID"
