# shellcheck shell=bash
# get USER PATH [FILTER]: a route of /sluice/v1, through jq; or its status, if that is not 200. A stranger has no token.
get() {
  local status token=()
  [[ $1 == stranger ]] || token=(-H "Authorization: Bearer $(as "$1" scontrol token | cut -d= -f2)")
  status=$(curl -gs --noproxy '*' -o "$CLUSTER_DIR/reply" -w '%{http_code}' "${token[@]}" "$SLURM_REST_URL/sluice/v1/$2")
  if ((status == 200)); then jq -c "${3:-.}" "$CLUSTER_DIR/reply"; else echo "$status"; fi
}

# each PATH FILTER: as a stranger, as bob, as alice and as root.
each() {
  local user
  for user in stranger bob alice root; do echo "$user: $(get $user "$@" | paste -sd ' ')"; done
}
