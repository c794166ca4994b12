#!/bin/bash
# No process is on a GPU of a node that has no other job.
# health.conf: When=before Skip=cpu-jobs,partial-gpu-jobs Cause=gpu-busy
((SLUICE_GPUS > 0 && SLUICE_OTHER_JOBS == 0)) || exit 77
command -v nvidia-smi >/dev/null || { echo "there is no nvidia-smi"; exit 99; }
left=$(nvidia-smi --query-compute-apps=pid --format=csv,noheader) || { echo "nvidia-smi: ${left%%$'\n'*}"; exit 1; }
[[ -z $left ]] || { echo "processes are left on the GPUs: ${left//$'\n'/ }"; exit 1; }
