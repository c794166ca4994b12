#!/bin/bash
# DCGM's diagnostics, which load the GPUs' cores, memory, PCIe links and power supply. Arguments: [LEVEL]
# health.conf: Type=active When=join Cause=gpu Timeout=3600
[[ -n $SLURM_JOB_GPUS ]] || exit 77
command -v dcgmi >/dev/null || { echo "there is no dcgmi"; exit 99; }
report=$(dcgmi diag -r "${1:-3}" 2>&1)
status=$?
echo "$report"
if failure=$(grep -m 1 -E '\| *Fail' <<<"$report"); then
  tr -s '| ' ' ' <<<"DCGM $failure"
  exit 1
fi
((status == 0)) || { echo "dcgmi could not run its tests: ${report##*$'\n'}"; exit 99; }
echo "DCGM's tests passed"
