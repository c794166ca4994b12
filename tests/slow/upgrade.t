A rolling upgrade from an earlier commit, with jobs running throughout. The commit is built here, unless SLUICE_OLD_BIN
names a folder with its programs.

  $ root=$SCENARIO_DIR/../..; new=${SLUICE_BIN:-$root/build/bin}; old=${SLUICE_OLD_BIN:-$($SCENARIO_DIR/build-earlier 7d8fbc0)}
  $ SLUICE_BIN=$old cluster_up <<EOF
  > NodeName=n[1-3] CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MinJobAge=2
  > EOF
  $ cp -RP $old/. $CLUSTER_DIR/old; earlier() { $CLUSTER_DIR/old/"$@"; }
  $ sacctmgr -iQ add account physics >/dev/null; sacctmgr -iQ add user alice Account=physics >/dev/null
  $ as alice sbatch -QW -o /dev/null -J past --wrap 'srun true'
  $ as alice sbatch -Q -o steps -N2 -w n1,n2 -J long --wrap 'until [ -e stop ]; do srun sleep 0.1 || exit; echo >>progress; done'
  $ earlier srun -Q -w n1 -J attached sh -c 'until [ -e stop ]; do sleep 0.1; done; echo still attached' >attached & attached=$!
  $ progress() { eventually "((\$(wc -l <progress) > $(wc -l <progress) + 1))"; }
  $ eventually 'test -e progress && squeue -h -n attached -t R | grep .'; sbatch -QH -o /dev/null -J held --wrap true

The programs are replaced by renaming, as a package manager does, and the controller goes first. It converts the store, and serves the old nodes.

  $ cp -RP $new/. $CLUSTER_DIR/new; chmod -R a+rX $CLUSTER_DIR/new; mv $CLUSTER_DIR/new/* $CLUSTER_DIR/bin
  $ cluster kill controller; cluster start controller; progress; ls $CLUSTER_DIR/run/state | grep version
  sluice.db.version-1
  $ as alice srun -Q -J new-command -N2 -w n1,n2 echo hello | uniq
  hello

Row C5: old commands still work, and a node that they drain or take down stays so.

  $ earlier scontrol update NodeName=n3 State=DRAIN Reason=old; sleep 2; earlier sinfo -h -n n3 -o '%T %E'
  drained old
  $ earlier scontrol update NodeName=n3 State=DOWN Reason=old; sleep 2; earlier sinfo -h -n n3 -o %T | grep -c '^down\|^drained'
  1
  $ earlier sbatch -QW -o /dev/null -J old-command --wrap true; earlier scontrol ping | grep -o 'is UP'
  is UP

The nodes follow one at a time, and take over their old supervisors.

  $ for node in n2 n1 n3; do cluster kill $node; cluster start $node; progress; srun -Q -J mixed -N2 -w n1,n2 true; done
  $ touch stop; wait $attached; cat attached; scontrol release JobName=held; wait_empty
  still attached
  $ earlier sacct -anXPD -o JobName,Account,State | uniq; sacctmgr -nP show assoc user=alice format=Account
  past|physics|COMPLETED
  long|physics|COMPLETED
  attached|root|COMPLETED
  held|root|COMPLETED
  new-command|physics|COMPLETED
  old-command|root|COMPLETED
  mixed|root|COMPLETED
  physics
