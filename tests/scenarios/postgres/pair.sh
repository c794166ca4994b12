# shellcheck shell=bash
# The cluster of docs/standbys.md, made by its steps: controllers a and b, the database on db, and the node n1.

ROOT=$SCENARIO_DIR/../../..
# shellcheck disable=SC1091
. "$ROOT/tests/scenarios/hosts/namespaces.sh"
make_host a 10.0.0.1
make_host b 10.0.0.2
make_host db 10.0.0.5
make_host n1 10.0.0.11

# server HOST VERB [ARGUMENT...]
server() { on "$1" "$ROOT/tools/test-postgres" "$2" "$CLUSTER_DIR/data-$1" "${@:3}"; }
start_server() { server "$1" start 'listen_addresses=*' "${@:2}" >/dev/null; }

start_server db
data=$CLUSTER_DIR/data-db
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$1.key" -out "$1.crt" "${@:2}" 2>/dev/null; }
certify site -subj /CN=site
certify "$data/server" -subj /CN=db -addext subjectAltName=IP:10.0.0.5 -CA site.crt -CAkey site.key
chown --reference "$data" "$data"/server.*
echo 'ssl = on' >>"$data/postgresql.conf"
echo 'hostssl sluice sluice 10.0.0.0/24 scram-sha-256' >>"$data/pg_hba.conf"
server db sql "ALTER ROLE sluice PASSWORD 'PASSWORD'; SELECT pg_reload_conf()" >/dev/null
awk '/^# on / { file = "step" ++count } /^```/ { file = "" } file { print >file }' "$ROOT/docs/standbys.md"

# follow STEP
follow() {
  local host hosts
  read -r _ _ hosts <"step$1"
  for host in $hosts; do on "$host" bash -e "step$1" || return; done
}

# start_pair [LINE...]: with further lines of slurm.conf.
start_pair() {
  local host
  follow 1
  for host in a b; do printf '%s\n' 'NodeName=n1 CPUs=8' SlurmdParameters=config_overrides "$@" | on $host tee -a /etc/slurm/slurm.conf; done >/dev/null
  { follow 2 && follow 3 && on n1 sluice join 10.0.0.1 "$(on a sluice hosts token -q)"; } >said 2>&1 || cat said
}

# signal HOST NAME: to its controller.
signal() { on "$1" kill "-$2" "$(on "$1" sluiced pids controller)"; }
# leader HOST: as that host sees it.
leader() { on "$1" scontrol -d ping | awk '/in control/ { print $3 }'; }
wait_leader() { eventually "[[ \$(leader $1) == $1 ]]"; }
log_of() { on "$1" cat /var/lib/sluice/log/controller.log; }
# job HOST NAME [OPTION...]: it notes each of its runs, and ends once there is a file NAME.stop.
job() { on "$1" sbatch -Q -o /dev/null -J "$2" "${@:3}" --wrap "echo $2 >>ran; until [ -e $2.stop ]; do sleep 0.1; done"; }
wait_run() { eventually "grep -x $1 ran"; }
# finish HOST: lets all jobs end, and lists them with their runs.
finish() {
  local name state
  for name in $(on "$1" squeue -h -o %j); do touch "$name.stop"; done
  eventually "on $1 squeue -h >queue && [[ ! -s queue ]]"
  on "$1" sacct -nXPD -o JobName,State | while IFS='|' read -r name state; do echo "$name $state $(grep -cx "$name" ran)"; done
}
