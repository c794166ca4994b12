# shellcheck shell=bash
# What the scenarios about REST share.

token() { scontrol token "username=$1" | cut -d= -f2; }

# http PATH [CURL OPTIONS]: prints the status, and leaves the body in ./reply.
http() { curl -gs --noproxy '*' -o reply -w '%{http_code}\n' "$SLURM_REST_URL/$1" "${@:2}"; }

# api USER METHOD PATH [BODY [CURL OPTIONS]]: PATH is below /slurm/v0.0.45. After a failure it also prints the cause.
api() {
  local status
  status=$(http "slurm/v0.0.45/$3" -X "$2" -H "Authorization: Bearer $(token "$1")" ${4:+--data-binary "$4"} "${@:5}")
  if ((status < 400)); then echo "$status"; else echo "$status $(cause)"; fi
}

cause() { jq -r '.errors[0].description' reply; }

# job MEMBERS: the description of a job that waits, with further members in jq's syntax.
job() { jq -cn "{script: \"#!/bin/sh\\ntrue\", hold: true, current_working_directory: \"$PWD\", environment: [\"A=1\"]} + {$1}"; }

# submit USER MEMBERS [CURL OPTIONS]: prints the job's id, or the status and the cause.
submit() {
  local outcome
  outcome=$(api "$1" POST job/submit "{\"job\": $(job "$2")}" "${@:3}")
  if [[ $outcome == 200 ]]; then jq .job_id reply; else echo "$outcome"; fi
}
