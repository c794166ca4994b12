OpenTofu validates the module against Google's provider, and applies it to a mock of that. It has no network meanwhile.

  $ root=$SCENARIO_DIR/../../..; cp -r $root/deploy/terraform $CLUSTER_DIR/module; cd $CLUSTER_DIR/module
  $ tofu() { TF_CLI_CONFIG_FILE=/dev/null unshare --net $root/build/tofu/bin/tofu "$@"; }
  $ sed -i "s|hashicorp/google|$(cd $root/build/tofu/plugins && echo */hashicorp/google)|" versions.tf
  $ tofu fmt -check -recursive
  $ tofu init -plugin-dir=$root/build/tofu/plugins >/dev/null
  $ tofu validate -json | jq -c '[.valid, .warning_count]'
  [true,0]
  $ tofu test -verbose -json >report; jq -r 'select(.test_summary) | ."@message"' report
  Success! 3 passed, 0 failed.

Sluice accepts the configuration that it writes, and its scripts pass shellcheck.

  $ output() { jq -r "select(.\"@testrun\" == \"$1\" and .test_state) | .test_state.values.outputs.$2" report; }
  $ for run in least everything; do
  >   output $run slurm_conf.value >slurm.conf
  >   ${SLUICE_BIN:-$root/build/bin}/sluice check slurm.conf | grep -e error: -e warning:
  >   grep -c ^CloudNodeSet slurm.conf
  >   for host in controller login; do output $run startup_scripts.value.$host | shellcheck -; done
  > done
  3
  3

The controller's role allows each call that the provider makes, but for host repair. Besides, it has only what making a VM
or an instance group from a template takes.

  $ jq -r 'select(."@testrun" == "least") | .. | .permissions? // empty | arrays[] | strings' report | python3 -B $root/tests/cloud/permissions.py
  withheld compute.instances.performMaintenance
  withheld compute.instances.reportHostAsFaulty
  besides compute.disks.create
  besides compute.disks.setLabels
  besides compute.images.useReadOnly
  besides compute.instanceGroups.create
  besides compute.instanceGroups.delete
  besides compute.instanceTemplates.useReadOnly
  besides compute.instances.setLabels
  besides compute.instances.setMetadata
  besides compute.instances.setServiceAccount
  besides compute.instances.setTags
  besides compute.resourcePolicies.use
  besides compute.subnetworks.use
