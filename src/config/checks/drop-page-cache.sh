#!/bin/bash
# Empties the page cache once the node's last job has ended. Arguments: [FILE]
# health.conf: When=after OnFailure=none
((SLUICE_OTHER_JOBS == 0)) || exit 77
echo 3 >"${1:-/proc/sys/vm/drop_caches}"
