# shellcheck shell=bash
# A stream of short jobs from each controller's host, and the count of what became of them.

stream() {
  local number=0
  until [[ -e enough ]]; do
    ((++number))
    echo "$1.$number $(on "$1" sbatch --parsable -o /dev/null -J "$1.$number" --wrap "echo $1.$number >>ran; sleep 0.1")" >>acknowledged
    # No faster than the node, so that the queue stays short.
    (($(wc -l <acknowledged) < $(wc -l <ran) + 50)) || sleep 0.2
  done
}

start_load() {
  touch acknowledged ran
  streams=()
  for host in a b; do
    stream $host &
    streams+=($!)
  done
}

# Until jobs are being both accepted and run.
await_progress() {
  eventually "((\$(wc -l <acknowledged) > $(wc -l <acknowledged) + 4 && \$(wc -l <ran) > $(wc -l <ran) + 4))"
}

end_load() {
  touch enough
  wait "${streams[@]}"
  eventually 'on a squeue -h >queue && [[ ! -s queue ]]' 300
  on a sacct -nXPD -S now-30days -o JobName,JobID,State | sed -n 's/|COMPLETED$//p' | tr '|' ' ' | sort >completed
  cut -d' ' -f1 acknowledged | sort | comm -23 - <(sort ran) >never-ran
  echo "$(awk 'NF != 2' acknowledged | wc -l) refused," \
    "$(sort acknowledged | comm -23 - completed | cut -d' ' -f1 | sort -u - never-ran | wc -l) lost," \
    "$({ sort ran; cut -d' ' -f1 completed; } | uniq -d | wc -l) run twice," \
    "$(cut -d' ' -f2 acknowledged | sort | uniq -d | wc -l) ids reused"
}
