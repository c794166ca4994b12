#!/bin/bash
# Keeps a file for each GPU with the ids of its jobs, for DCGM's exporter. Arguments: [FOLDER]
# health.conf: When=before,after Skip=cpu-jobs OnFailure=none
[[ -n $SLURM_JOB_GPUS ]] || exit 77
folder=${1:-/run/dcgm-job-map}
mkdir -p -- "$folder" && exec 9<"$folder" && flock 9 || exit 99
for gpu in ${SLURM_JOB_GPUS//,/ }; do
  ids=$(grep -svx "$SLURM_JOB_ID" "$folder/$gpu"; [[ $SLUICE_CHECK_WHEN != before ]] || echo "$SLURM_JOB_ID")
  if [[ -n $ids ]]; then echo "$ids" >"$folder/$gpu"; else rm -f -- "$folder/$gpu"; fi || exit 1
done
