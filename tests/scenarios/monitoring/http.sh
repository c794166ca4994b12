# shellcheck shell=bash
# get USER PATH [CURL OPTION...]: prints the status, and leaves the body in ./reply. The user "-" brings no token.
get() {
  local token=()
  [[ $1 == - ]] || token=(-H "Authorization: Bearer $(scontrol token username="$1" | cut -d= -f2)")
  curl -s --noproxy '*' -o reply -w '%{http_code}\n' "${token[@]}" "${@:3}" "$SLURM_REST_URL/$2"
}

# series USER PATH PATTERN: the samples whose names match.
series() { get "$1" "$2" >/dev/null; grep -E "^($3)[ {]" reply || true; }

# statuses PATH: for a stranger, alice, bob and root.
statuses() { for user in - alice bob root; do get "$user" "$1"; done | xargs; }
