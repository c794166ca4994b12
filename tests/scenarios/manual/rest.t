The manual's pages on REST, which all go on from the first.

  $ . "$SCENARIO_DIR/manual.sh"

  $ fresh_cluster; sacctmgr -iQ add account physics; sacctmgr -iQ add user alice Account=physics
  $ follow rest.md 2>/dev/null | jq -c '[.job_id, .errors]'; sluice wait 1
  [null,[]]
  [1,[]]
  $ export $(scontrol token) url=$(sluice web --address)
  $ follow rest-accounting.md 2>/dev/null | jq -c .errors
  []
  []
  []
  []
  $ sacctmgr -nP show assoc user=bob format=Account; sacctmgr -nP show qos short format=MaxWall
  physics
  01:00:00
  $ as alice sbatch -Q -H --wrap 'exit 3'
  $ follow json.md 2>/dev/null >said; grep -e '^  "job_id": 2' -e '^    name: "n' said; grep -o '"job_id":2' said
    "job_id": 2,
      name: "n1"
  "job_id":2
  $ follow dashboard.md | grep -c "^$url/#"
  1

The streams never end by themselves.

  $ follow events.md 'curl' 2>/dev/null >stream &
  $ eventually 'grep ready stream'; scontrol release 2; eventually 'grep FAILED stream'; grep -o '"state": *"[A-Z]*"' stream
  "state":"RUNNING"
  "state":"FAILED"
