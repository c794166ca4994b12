#!/bin/bash
# It fails once a disk is HIGH percent full, and passes again at LOW. Arguments: [HIGH [LOW [FOLDER...]]]
# health.conf: When=periodic Cause=disk
full=${1:-85}
((SLUICE_CHECK_HOLDS == 0)) || full=$((${2:-full - 5} + 1))
folders=("${@:3}")
for folder in "${folders[@]:-/}"; do
  used=$(df --output=pcent,ipcent -- "$folder" | grep -o '[0-9]\+' | sort -n | tail -n 1)
  [[ -n $used ]] || { echo "cannot measure $folder"; exit 99; }
  ((used < full)) || { echo "$folder is $used% full"; exit 1; }
done
