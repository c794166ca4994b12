#!/bin/bash
# A node without jobs uses at most PERCENT of its memory. Arguments: [PERCENT [MEMINFO]]
# health.conf: When=periodic NodeState=idle Failures=2 Cause=memory
((SLUICE_OTHER_JOBS == 0)) || exit 77
used=$(awk '/^MemTotal:/ { all = $2 } /^MemAvailable:/ { free = $2 } END { print int(100 - 100 * free / all) }' \
  "${2:-/proc/meminfo}") || exit 99
((used <= ${1:-20})) || { echo "$used% of the memory is used with no job running"; exit 1; }
