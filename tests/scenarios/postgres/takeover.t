The steps of docs/standbys.md. A second controller needs the first one's keys.

  $ . "$SCENARIO_DIR/pair.sh"
  $ follow 1; follow 2 >/dev/null; on b sluice up --conf /etc/slurm/slurm.conf
  sluice: error: the cluster's controllers share their keys, so copy these from another: /var/lib/sluice/keys/authority.pem, /var/lib/sluice/state/jwt_hs256.key
  [1]
  $ on a sluice down -q; start_pair; grep ^Slurmctld said
  Slurmctld(primary) at a is UP and in control
  Slurmctld(backup) at b is UP
  $ token=$(on b scontrol token | cut -d= -f2)
  $ rest() { on $1 curl -s --noproxy '*' -o /dev/null -w '%{http_code}\n' -H "Authorization: Bearer $token" http://127.0.0.1:6820/slurm/v0.0.45/ping; }
  $ rest a; rest b
  200
  000
  [7]

Row C1: a backup takes over and schedules. Jobs from before and after both start.

  $ job a running -c 8; job b before; wait_run running
  $ signal a KILL; job b after; touch running.stop; wait_run before; wait_run after; on b scontrol -d ping; rest b
  Slurmctld(primary) at a is DOWN
  Slurmctld(backup) at b is UP and in control
  200
  $ on b scontrol takeover 0; on b scontrol takeover 2; on b scontrol takeover x; as_on b alice scontrol takeover
  slurm_takeover error: the controller on a is down
  slurm_takeover error: slurm.conf has no SlurmctldHost with index 2
  takeover: invalid backup controller index (x)
  slurm_takeover error: Invalid user id
  [1]

The primary takes control back when it starts. Row C2: control passes to and fro any number of times.

  $ on a sluice up -q; wait_leader a; as_on b alice srun -Q id -un
  alice
  $ for round in 1 2 3; do
  >   on a scontrol takeover; leader b; job a there$round; wait_run there$round
  >   on a scontrol takeover 0; leader a; job b back$round; wait_run back$round
  > done | xargs
  b a b a b a
  $ finish b | grep -v ^id | cut -d' ' -f2- | uniq -c
  \s*9 COMPLETED 1 (re)
