#!/bin/bash
# Every GPU answers, and none has uncorrected memory errors, rows that wait to be remapped, or a hardware slowdown.
# health.conf: When=periodic,after Skip=cpu-jobs Cause=gpu
((SLUICE_GPUS > 0)) || exit 77
command -v nvidia-smi >/dev/null || { echo "there is no nvidia-smi"; exit 99; }
fields=index,ecc.errors.uncorrected.volatile.total,clocks_throttle_reasons.hw_slowdown
gpus=$(nvidia-smi --query-gpu=$fields --format=csv,noheader) || { echo "nvidia-smi: ${gpus%%$'\n'*}"; exit 1; }
found=0
while IFS=', ' read -r index errors slowdown; do
  [[ $index =~ ^[0-9]+$ ]] || continue
  ((found += 1))
  [[ $errors != [1-9]* ]] || { echo "GPU $index has $errors uncorrected memory errors"; exit 1; }
  [[ $slowdown != Active ]] || { echo "GPU $index is slowed down by heat or power"; exit 1; }
done <<<"$gpus"
# A GPU that is divided with MIG is defined as several.
if ((found < SLUICE_GPUS)) && ! nvidia-smi -L | grep -q MIG; then
  echo "only $found of $SLUICE_GPUS GPUs answer"
  exit 1
fi
while IFS=', ' read -r bus pending failure; do
  [[ "$pending $failure" != *[Y1]* ]] || { echo "GPU $bus has memory rows that are not remapped"; exit 1; }
done < <(nvidia-smi --query-remapped-rows=gpu_bus_id,remapped_rows.pending,remapped_rows.failure --format=csv,noheader |
  grep '^[0-9A-Fa-f]*:')
