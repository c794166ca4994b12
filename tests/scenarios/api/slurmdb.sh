# shellcheck shell=bash
# What the scenarios about /slurmdb share.

# shellcheck source=tests/scenarios/api/rest.sh
. "$SCENARIO_DIR/rest.sh"

declare -A tokens
for who in root alice bob; do tokens[$who]=$(token $who); done

# ask USER METHOD PATH [BODY | @FILE]: as http. Any other user than those above brings no token.
ask() {
  http "slurmdb/${VERSION:-v0.0.45}/$3" -X "$2" ${tokens[$1]:+-H "Authorization: Bearer ${tokens[$1]}"} ${4:+--data-binary "$4"}
}

# db METHOD PATH [BODY | @FILE]: asks as root, and prints the status with any errors and warnings.
db() {
  local status
  status=$(ask root "$@")
  if grep -qF '"errors":[],"warnings":[]' reply; then
    echo "$status"
  else
    echo "$status $(jq -r '[.errors[], .warnings[] | .description] | join(" ")' reply)"
  fi
}

# get PATH FILTER: prints what jq's filter makes of the reply, after anything that was amiss.
get() {
  db GET "$1" | sed '/^200$/d'
  jq -c "$2" reply
}
