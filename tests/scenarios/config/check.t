sluice check needs no cluster. It gives file, line, cause and the likely spelling.

  $ PATH=${SLUICE_BIN:-$(dirname "$LAUNCHER")/../build/bin}:$PATH
  $ cat >slurm.conf <<'EOF'
  > TreeWidth=8
  > NodeName=n[1-4] RealMemroy=1000
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ sluice check slurm.conf
  slurm.conf:1: note: TreeWidth is not needed: it tunes Slurm's internals
  slurm.conf:2: error: unknown key 'RealMemroy' for a node; did you mean RealMemory?
  4 nodes, 1 partition; 1 error, 0 warnings, 1 note
  [1]
  $ sluice check --json slurm.conf | jq -c '[.nodes, .partitions, (.problems[] | [.file, .line, .severity])]'
  [4,1,["slurm.conf",1,"note"],["slurm.conf",2,"error"]]

A policy that would not be enforced is no error, but the daemons refuse it.

  $ sed -i 's/RealMemroy/RealMemory/; s/TreeWidth=8/JobSubmitPlugins=throttle/' slurm.conf; sluice check slurm.conf
  slurm.conf:1: warning: JobSubmitPlugins=job_submit/throttle would not be enforced, so the daemons refuse it: this release does not support it
  4 nodes, 1 partition; 0 errors, 1 warning, 0 notes
  The daemons will not start: 1 setting would not be enforced.

The JSON is valid whatever the file holds, and without problems too.

  $ printf 'Caf\xe9"=1\n' >>slurm.conf; sluice check slurm.conf --json | jq -a '.problems[1].message'
  "unknown key 'Caf\ufffd\"'"
  $ sed -n 2,3p slurm.conf | sluice check --json /dev/stdin | jq -c .
  {"nodes":4,"partitions":1,"problems":[]}

A file that cannot be read is a problem like any other.

  $ sluice check gone.conf
  gone.conf: error: cannot read gone.conf: No such file or directory
  0 nodes, 0 partitions; 1 error, 0 warnings, 0 notes
  [1]
  $ sluice check
  sluice: error: check takes one file
  Usage: sluice check [--json] [--as DIR] FILE
  [2]

A copy of a site's folder can stand for the original. What is found only at the end still has its line.

  $ mkdir copy; echo 'NodeName=g[1-2] Gres=fpga:1' >copy/nodes.conf
  $ printf '%s\n' 'Include /etc/no-such-site/nodes.conf' 'PartitionName=main Nodes=ALL Default=YES' TopologyPlugin=topology/tree >copy/slurm.conf
  $ sluice check copy/slurm.conf | grep error:
  copy/slurm.conf:1: error: Include: cannot read /etc/no-such-site/nodes.conf: No such file or directory; for the one beside slurm.conf, use --as /etc/no-such-site
  $ sluice check --as /etc/no-such-site copy/slurm.conf
  copy/slurm.conf:3: warning: TopologyPlugin has no effect: no switch or block is defined
  /etc/no-such-site/nodes.conf:1: warning: node g1: fpga is not among GresTypes, and is left out
  2 nodes, 1 partition; 0 errors, 2 warnings, 0 notes

Accounts and reservations are checked against the other files.

  $ echo 'NodeName=g[1-2]' >copy/nodes.conf; printf '%s\n' 'Include nodes.conf' 'PartitionName=main Nodes=ALL Default=YES QOS=long AllowAccounts=art' >copy/slurm.conf
  $ printf '%s\r\n' 'QOS - short' 'Cluster - sluice' 'Account - art' >copy/accounts.cfg
  $ printf 'ReservationName=%s\n' 'a StartTime=now Duration=5 Nodes=g3' 'b Nodes=g1' 'c StartTime=now Duration=5 Flags=MAIMT' 'a Users=x' >copy/reservations.conf
  $ sluice check copy/slurm.conf
  copy/accounts.cfg: warning: it lacks the QOS long, which partition main names
  copy/reservations.conf:1: error: Nodes=g3 names a node that is not defined
  copy/reservations.conf:2: error: a reservation needs a StartTime, and an EndTime or a Duration
  copy/reservations.conf:3: error: MAIMT is not a supported flag of reservations
  copy/reservations.conf:4: error: reservation a is defined twice
  2 nodes, 1 partition; 4 errors, 1 warning, 0 notes
  [1]

A store on another host gets a warning, unless its URL says something of TLS.

  $ for place in db me@a:1,localhost '[2001:db8::1]:5' localhost:5 '[::1]' '' 'db/x?sslmode=disable&' 'db/x?channel_binding=require&'; do
  >   echo "StoreUrl=postgresql://$place/sluice" >store.conf; sluice check store.conf | grep -c 'in clear'
  > done | xargs
  1 1 1 0 0 0 0 0
