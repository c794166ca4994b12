Each kill of the controller has a job of its own.

  $ kills() { python3 -B $SCENARIO_DIR/../cloud/kills.py "$@"; }
  $ kills mpi --each; kills flex --each; kills tpu --each
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)

One job meets them all.

  $ kills flex; kills tpu
  \d+ kills; nothing leaked, doubled or touched (re)
  \d+ kills; nothing leaked, doubled or touched (re)

make demo-cloud

  $ python3 -B $SCENARIO_DIR/../cloud/demo.py | tail -1
  == All 3 jobs and * VMs are accounted for. (glob)

A VM with nothing of Sluice's runs a job from the archive of make package.

  $ SCENARIO_DIR=$SCENARIO_DIR/../scenarios/cloud; . $SCENARIO_DIR/cloud.sh; cloud set '{"image_has_sluice": false}'
  $ digest=$($SCENARIO_DIR/../../../tools/make-package $vms/sluice.tar.gz 2>/dev/null)
  $ cloud_up Package=gs://bucket/sluice.tar.gz PackageSha256=$digest <<EOF
  > CloudNodeSet=cpu Template=plain MaxNodes=1
  > PartitionName=main Nodes=cpu Default=YES
  > EOF
  $ timeout 300 srun -Q printenv SLURMD_NODENAME; ls $vms/test-cpu-0/usr/local/lib/systemd/system/sluice-node.service | mask
  test-cpu-0
  DIR/vms/test-cpu-0/usr/local/lib/systemd/system/sluice-node.service
