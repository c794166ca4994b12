The resources of resources.yaml are asked for and shown like licenses.

  $ cat >$CLUSTER_DIR/resources.yaml <<EOF
  > - resource: power
  >   mode: MODE_3
  >   variables: [{name: full, value: 600}]
  >   layers:
  >     - {layer_name: room, count: 2000}
  >     - {layer_name: left, parent_name: room, nodes: ["n[1-2]"], count: 1100, base: [{name: disks, value: 100}]}
  >     - {layer_name: right, parent_name: room, nodes: ["n[3-4]"], count: 1000}
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-4] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > Licenses=cad:2
  > EOF
  $ a=$(sbatch --parsable -o /dev/null -N2 --resources=power:full -L cad --wrap 'sleep 600'); wait_state $a RUNNING
  $ scontrol show job $a | field NodeList LicensesAlloc
  NodeList=n[1,3]
  LicensesAlloc=cad:1,power(left):600,power(right):600,power(room):1200
  $ scontrol -o show licenses power
  LicenseName=power Total=1900 Used=1200 Free=700 Reserved=0 Remote=no LayerName=room Nodes=n[1-4] Mode=3
  LicenseName=power Total=1000 Used=600 Free=400 Reserved=0 Remote=no LayerName=left Nodes=n[1-2] Mode=3
  LicenseName=power Total=1000 Used=600 Free=400 Reserved=0 Remote=no LayerName=right Nodes=n[3-4] Mode=3
  $ b=$(sbatch --parsable -o /dev/null -L power:500 --wrap true); wait_reason $b Licenses

Licenses belong to jobs: a step that asks for one runs without it.

  $ srun --jobid=$a --overlap -N1 -n1 --tres-per-task=license/cad=2 echo ran
  srun: warning: licenses belong to jobs, so this step's request for them is ignored
  ran
  $ scancel $a; wait_state $b COMPLETED

A bad file changes nothing.

  $ sed -i 's/count: 2000/count: 50/' $CLUSTER_DIR/resources.yaml; scontrol reconfigure 2>&1 | grep -o 'resources.yaml.*'
  resources.yaml:5: count is less than the base usage
  $ scontrol show licenses power | field Total | head -1
  Total=1900
