#!/bin/bash
# No software RAID is degraded, and no NVMe drive is dead. Arguments: [SYSFS]
# health.conf: When=periodic Cause=disk
shopt -s nullglob
status=77
for array in "${1:-/sys}"/block/md*; do
  status=0
  if grep -qsE '^(broken|inactive)' "$array/md/array_state" || grep -qs '^[1-9]' "$array/md/degraded"; then
    echo "RAID ${array##*/} is degraded"
    exit 1
  fi
done
for drive in "${1:-/sys}"/class/nvme/nvme*; do
  status=0
  if grep -qsE '^(dead|deleting)' "$drive/state"; then
    echo "drive ${drive##*/} is dead"
    exit 1
  fi
done
exit $status
