A VM whose controller does not answer within a minute says so and goes on trying.

  $ . $SCENARIO_DIR/cloud.sh
  $ cat >$CLUSTER_DIR/spoil-first-join <<'EOF'
  > bin=$SLUICE_VM_ROOT/usr/local/bin; real=$(readlink $bin); rm $bin; mkdir $bin
  > install /dev/stdin $bin/sluice <<END
  > #!/bin/bash
  > rm $bin/sluice; rmdir $bin; ln -s $real $bin
  > exec $real/sluice join 127.0.0.1:1 "\${@:3}" --wait 0:01
  > END
  > EOF
  $ cloud_up <<EOF
  > CloudNodeSet=a Template=named-disk MaxNodes=1 StartupScript=spoil-first-join
  > PartitionName=a Nodes=a Default=YES
  > EOF
  $ submit --wrap true; wait_state 1 COMPLETED; cloud events; cloud show test-a-0 | jq -r '.attributes["sluice/failure"]'
  1
  made 1 n2-standard-2 in east1-a
  cannot join: sluice: error: 127.0.0.1 port 1: no controller answers there

A disk that the template names may be somebody's own, so it is neither labelled nor deleted with the VM.

  $ cloud show test-a-0 | jq -c '.disks[] | [.autoDelete, (.initializeParams.labels | length)]'
  [true,4]
  [false,0]

No cap counts a FUTURE node, so its VM goes.

  $ wait_empty; scontrol update NodeName=test-a-0 State=FUTURE; eventually '[[ -z $(cloud inventory) ]]'
  $ cloud violations
