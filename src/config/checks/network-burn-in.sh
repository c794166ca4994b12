#!/bin/bash
# NCCL's all-reduce over all GPUs of the job's nodes gives right sums, at GIGABYTES a second or more. With
# NodesPerJob=1 it tests the links within a node. Arguments: [GIGABYTES [PROGRAM]]
# health.conf: Type=active When=join NodesPerJob=2 Cause=network
[[ -n $SLURM_JOB_GPUS ]] || exit 77
program=${2:-all_reduce_perf}
command -v "$program" >/dev/null || { echo "there is no $program"; exit 99; }
IFS=, read -ra gpus <<<"$SLURM_JOB_GPUS"
report=$(srun --ntasks-per-node=1 --whole "$program" -b 512M -e 4G -f 2 -g ${#gpus[@]} -n 100 2>&1)
status=$?
echo "$report"
((status == 0)) || { echo "the all-reduce failed with status $status"; exit 1; }
awk -v least="${1:-0}" '
  /Out of bounds values/ && $NF != "OK" { wrong = 1 }
  /Avg bus bandwidth/ { speed = $NF }
  END {
    if (speed == "") { print "the all-reduce reported no bandwidth"; exit 99 }
    print wrong ? "the all-reduce gave wrong sums" : "the bus bandwidth is " speed " GB/s"
    exit wrong || speed + 0 < least + 0
  }' <<<"$report"
