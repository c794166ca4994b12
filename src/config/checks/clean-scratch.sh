#!/bin/bash
# Deletes a user's files once that user's last job on the node has ended. Arguments: FOLDER...
# health.conf: When=after OnFailure=none Timeout=300
(($# > 0)) || { echo "Arguments must name the folders to clean"; exit 99; }
((${SLURM_JOB_UID:-0} != 0 && SLUICE_USER_JOBS == 0)) || exit 77
# find follows no link. What has changed since it began belongs to the user's next job.
find "$@" -xdev -mindepth 1 -uid "$SLURM_JOB_UID" ! -type d ! -newerct now -delete &&
  find "$@" -xdev -mindepth 1 -uid "$SLURM_JOB_UID" -type d -empty -delete
