Who may do what in /slurmdb. Alice owns the job and coordinates the account, and bob is another user.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > AccountingStorageType=accounting_storage/slurmdbd
  > AuthAltTypes=auth/jwt
  > EOF
  $ . $SCENARIO_DIR/slurmdb.sh
  $ cat >site <<EOF
  > QOS - spare
  > Cluster - test
  > Account - lab
  > Account - other
  > Account - empty
  > Parent - other
  > User - bob
  > User - alice:DefaultAccount=lab
  > Parent - lab
  > User - alice:Coordinator=lab:WCKeys=a,b:DefaultWCKey=a
  > User - carol
  > User - daemon
  > User - bin
  > User - sys
  > EOF
  $ sacctmgr -iQ load site; as alice sbatch -QH --wrap 'echo secret'

The columns are a stranger, bob, alice and root. For a listing, the count of its rows follows the status.

  $ try() {
  >   for who in stranger bob alice root; do ask $who "$@"; mv reply $who.json; done >statuses
  >   if [[ $1 == GET ]]; then jq 'first(.[]) | length' {stranger,bob,alice,root}.json | paste -d/ statuses -; else cat statuses; fi | tr '\n' ' '
  >   echo "$1 $2"
  > }
  $ read_all() { for path in jobs?step=1 job/1 'job/1?show_batch_script' accounts account/lab users user/alice associations 'association?user=carol' \
  >   'associations?with_usage' qos qos/spare wckeys wckey/1 clusters cluster/test tres config instances instance ping diag conf; do try GET "$path"; done; }
  $ read_all
  401/0 200/1 200/1 200/1 GET jobs?step=1
  401/0 200/1 200/1 200/1 GET job/1
  401/0 403/0 200/1 200/1 GET job/1?show_batch_script
  401/0 200/4 200/4 200/4 GET accounts
  401/0 200/1 200/1 200/1 GET account/lab
  401/0 200/7 200/7 200/7 GET users
  401/0 200/1 200/1 200/1 GET user/alice
  401/0 200/12 200/12 200/12 GET associations
  401/0 200/1 200/1 200/1 GET association?user=carol
  401/0 200/12 200/12 200/12 GET associations?with_usage
  401/0 200/2 200/2 200/2 GET qos
  401/0 200/1 200/1 200/1 GET qos/spare
  401/0 200/2 200/2 200/2 GET wckeys
  401/0 200/1 200/1 200/1 GET wckey/1
  401/0 200/1 200/1 200/1 GET clusters
  401/0 200/1 200/1 200/1 GET cluster/test
  401/0 200/9 200/9 200/9 GET tres
  401/0 200/1 200/1 200/1 GET config
  401/0 200/0 200/0 200/0 GET instances
  401/0 200/0 200/0 200/0 GET instance
  401/0 200/1 200/1 200/1 GET ping
  401/4 200/4 200/4 200/4 GET diag
  401/31 200/31 200/31 200/31 GET conf
  $ ask bob GET job/1 >/dev/null; jq -r '.jobs[].submit_line' reply
  sbatch -QH ...

Under PrivateData, others' records are not there.

  $ echo PrivateData=jobs,users,accounts,usage >>$SLURM_CONF; scontrol reconfigure; read_all
  401/0 200/0 200/1 200/1 GET jobs?step=1
  401/0 404/0 200/1 200/1 GET job/1
  401/0 404/0 200/1 200/1 GET job/1?show_batch_script
  401/0 200/0 200/1 200/4 GET accounts
  401/0 200/0 200/1 200/1 GET account/lab
  401/0 200/1 200/1 200/7 GET users
  401/0 200/0 200/1 200/1 GET user/alice
  401/0 200/3 200/9 200/12 GET associations
  401/0 200/0 200/1 200/1 GET association?user=carol
  401/0 200/3 200/9 200/12 GET associations?with_usage
  401/0 200/2 200/2 200/2 GET qos
  401/0 200/1 200/1 200/1 GET qos/spare
  401/0 200/0 200/2 200/2 GET wckeys
  401/0 200/0 200/1 200/1 GET wckey/1
  401/0 200/1 200/1 200/1 GET clusters
  401/0 200/1 200/1 200/1 GET cluster/test
  401/0 200/9 200/9 200/9 GET tres
  401/0 200/1 200/1 200/1 GET config
  401/0 200/0 200/0 200/0 GET instances
  401/0 200/0 200/0 200/0 GET instance
  401/0 200/1 200/1 200/1 GET ping
  401/4 200/4 200/4 200/4 GET diag
  401/31 200/31 200/31 200/31 GET conf
  $ ask bob GET config >/dev/null; grep -cE 'alice|carol|"lab"' reply
  0
  [1]
  $ ask bob GET 'users?with_assocs&with_coords&with_wckeys&with_deleted' >/dev/null; jq -c '[.users[].name]' reply; try POST job/1 '{"extra": "x"}'
  ["bob"]
  401 404 200 200 POST job/1
  $ try POST associations '{"associations": [{"account": "lab", "user": "carol"}]}'; try POST associations '{"associations": [{"account": "none", "user": "carol"}]}'
  401 403 200 200 POST associations
  401 403 403 400 POST associations
  $ sed -i /^PrivateData/d $SLURM_CONF; scontrol reconfigure

Writing.

  $ try POST job/1 '{"comment": {"job": "x"}}'; try POST job/1 '{"comment": {"administrator": "x"}}'; try POST jobs '{"job_id_list": [1], "job_rec": {"extra": "x"}}'
  401 403 200 200 POST job/1
  401 403 403 200 POST job/1
  401 403 200 200 POST jobs
  $ for user in '"name": "alice", "default": {"account": "other"}' '"name": "alice", "administrator_level": "Operator"' '"name": "bob", "coordinators": [{"name": "lab"}]' '"name": "new"' '"name": "bob", "old_name": "root"'; do
  >   try POST users "{\"users\": [{$user}]}"; sacctmgr -iQ modify user alice set adminlevel=none; sacctmgr -iQ delete coordinator names=bob || :; done
  401 403 200 200 POST users
  401 403 403 200 POST users
  401 403 403 200 POST users
  401 403 403 200 POST users
  401 403 403 400 POST users
  $ for one in '"account": "lab", "user": "carol", "priority": 1' '"account": "lab", "user": "games"' '"account": "below", "parent_account": "lab"' '"account": "lab", "priority": 2' \
  >   '"account": "other", "user": "bob", "priority": 3' '"account": "empty", "user": "bob"' '"id": 1, "priority": 4' '"account": "empty", "parent_account": "lab"'; do try POST associations "{\"associations\": [{$one}]}"; done
  401 403 200 200 POST associations
  401 403 200 200 POST associations
  401 403 200 200 POST associations
  401 403 403 200 POST associations
  401 403 403 200 POST associations
  401 403 403 200 POST associations
  401 403 403 200 POST associations
  401 403 403 200 POST associations
  $ try POST users_association '{"association_condition": {"users": ["man"], "accounts": ["lab"]}}'
  401 403 200 200 POST users_association
  $ try POST accounts_association '{"association_condition": {"accounts": ["deep"], "association": {"parent": "lab"}}}'
  401 403 200 200 POST accounts_association
  $ for pair in accounts:'{"name": "lab", "description": "x"}' qos:'{"name": "spare", "priority": 1}' clusters:'{"name": "far"}' wckeys:'{"name": "c", "user": "alice"}'; do
  >   try POST ${pair%%:*} "{\"${pair%%:*}\": [${pair#*:}]}"; done
  401 403 403 200 POST accounts
  401 403 403 200 POST qos
  401 403 403 200 POST clusters
  401 403 403 200 POST wckeys
  $ try POST tres '{"TRES": [{"type": "cpu"}]}'; ask root GET config >/dev/null; cp reply dump; try POST config @dump
  401 403 403 200 POST tres
  401 403 403 200 POST config
  $ for path in 'association?user=daemon' 'associations?user=bin' user/sys user/bob account/deep qos/spare wckey/2 cluster/far; do try DELETE "$path"; done
  401 403 200 200 DELETE association?user=daemon
  401 403 200 200 DELETE associations?user=bin
  401 403 200 200 DELETE user/sys
  401 403 403 200 DELETE user/bob
  401 403 403 200 DELETE account/deep
  401 403 403 200 DELETE qos/spare
  401 403 403 200 DELETE wckey/2
  401 403 403 200 DELETE cluster/far
