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

  $ sed -i 's/RealMemroy/RealMemory/; s/TreeWidth=8/JobSubmitPlugins=lua/' slurm.conf; sluice check slurm.conf
  slurm.conf:1: warning: JobSubmitPlugins would not be enforced, so the daemons refuse it: this release has no submit filters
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
  Usage: sluice check [--json] FILE
  [2]
