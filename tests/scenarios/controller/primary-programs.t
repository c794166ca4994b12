A lone controller runs SlurmctldPrimaryOnProg before it serves, and SlurmctldPrimaryOffProg before it ends.

  $ for name in on off; do
  >   printf '#!/bin/sh\nsleep 0.3; echo %s >>%s/turns\n' $name $CLUSTER_DIR | install -m 755 /dev/stdin $CLUSTER_DIR/$name
  > done
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=100
  > PartitionName=main Nodes=ALL Default=YES
  > SlurmctldPrimaryOnProg=$CLUSTER_DIR/on
  > SlurmctldPrimaryOffProg=$CLUSTER_DIR/off
  > EOF
  $ scontrol reconfigure; sbatch -QH --wrap true; cat ../turns
  on
  $ sluice down -q; xargs <../turns
  on off

A program that is missing keeps no controller from starting.

  $ rm ../on; sluice up -q --local-nodes 2>/dev/null; squeue -h -o %i; grep -c 'SlurmctldPrimaryOnProg: .*No such file' ../run/log/controller.log
  1
  1
