Spot, reservations, flex-start, TPU slices, and VMs that are made elsewhere.

  $ . $SCENARIO_DIR/cloud.sh
  $ cloud set '{"reservations": {"ours": {"specificReservation": {"count": "1"}, "deploymentType": "DENSE"}}}'
  $ cloud set '{"future_reservations": {"later": {"timeWindow": {"startTime": "2037-03-04T05:06:07.000-01:00"}}}}'
  $ cloud_up SyncInterval=1 <<EOF
  > CloudNodeSet=spot Template=plain MaxNodes=2 Provisioning=spot SuspendTime=0
  > CloudNodeSet=held Template=plain MaxNodes=2 Zones=east1-a Reservation=ours ReportFaults=yes MaintenanceInterval=PERIODIC
  > CloudNodeSet=later Template=plain MaxNodes=2 Zones=east1-a FutureReservation=later
  > CloudNodeSet=flex Template=flex MaxNodes=2 Provisioning=flex-start Exclusive=yes
  > CloudNodeSet=tpu TpuType=v4-16 TpuRuntime=tpu-ubuntu2204-base SliceHosts=2 MaxNodes=4 CPUs=4 RealMemory=1000 Exclusive=yes
  > CloudNodeSet=extra Kind=self-registering ServiceAccount=nodes@demo Features=outside
  > CloudNodeSet=login Kind=login ServiceAccount=login@demo
  > $(for set in spot held later flex tpu extra; do echo PartitionName=$set Nodes=$set; done)
  > EOF

A Spot notice reaches a job as its own signal if it has one, and it is requeued.

  $ job=$(submit -p spot --signal=B:USR1@1 --wrap "trap 'echo warned; touch go; exit 1' USR1; $until_go"); eventually "test -e began-$job"
  $ cloud notice test-spot-0; wait_state $job COMPLETED; sacct -DXnP -j $job -o State; grep warned slurm-$job.out; wait_no_vms
  PREEMPTED
  COMPLETED
  warned

A VM's root may announce only its own preemption.

  $ srun -Q -p held true; on_vm() { SLUICE_SOCKET=$vms/test-held-0/var/lib/sluice/sluice.sock "$@"; }
  $ wait_empty; on_vm sluice cloud notice test-spot-0; on_vm sluice cloud status; on_vm sluice cloud script held
  sluice: error: Access/permission denied
  sluice: error: Access/permission denied
  sluice: error: Access/permission denied
  [1]

A reservation caps its set. Faulty and maintained hosts are reported before their VMs go.

  $ job=$(submit -p held -N2 --wrap true); wait_cause $job holds; reason $job; scancel $job
  ReqNodeNotAvail, cannot power up: node set held: its reservation holds 1 VMs
  $ srun -Q -p held true; cloud events >/dev/null; cloud show test-held-0 | jq -c '.reservationAffinity.values, .scheduling'
  ["ours"]
  {"maintenanceInterval":"PERIODIC","provisioningModel":"RESERVATION_BOUND","instanceTerminationAction":"DELETE"}
  $ sluice cloud repair test-held-0; eventually 'sinfo -h -n test-held-0 -o %T | grep -x idle'; cloud events
  reportHostAsFaulty test-held-0
  made 1 n2-standard-2 in east1-a
  $ cloud patch '{"name": "test-held-0", "resourceStatus": {"upcomingMaintenance": {"windowStartTime": "2037-01-01T00:00:00Z"}}}'
  $ wait_no_vms; cloud events
  performMaintenance test-held-0
  $ job=$(submit -p later --wrap true); wait_cause $job begins; squeue -h -j $job -o %r; scancel $job
  ReqNodeNotAvail, cannot power up: node set later: its reservation begins at 2037-03-04T06:06:07

Flex-start waits in the cloud's queue, for the job's time limit. Cancelling the job withdraws the request.

  $ cloud set '{"queue_is_held": true}'; job=$(submit -p flex -N2 -t 60 --wrap true); eventually 'cloud events | grep "queued for 4200 s"'
  $ squeue -h -o %T; cloud inventory; scancel $job; wait_no_vms
  CONFIGURING
  group east1-a
  $ cloud set '{"queue_is_held": false}'; srun -Q -p flex -N2 printenv SLURMD_NODENAME | sort; wait_no_vms
  test-flex-0
  test-flex-1

A slice comes whole, and goes to one job.

  $ rm go; cloud set '{"capacity": {"east1-a": 0}}'; job=$(submit -p tpu --wrap "$until_go"); wait_state $job RUNNING
  $ srun -Q -p tpu -N2 printenv SLURMD_NODENAME | sort; eventually '! cloud inventory | grep tpu-2'; cloud inventory
  test-tpu-2
  test-tpu-3
  slice test-tpu-0 east1-b
  $ touch go; wait_no_vms

VMs that are made elsewhere join if they have the set's label and service account.

  $ make_vm() { cloud create "$(jq -n --arg script "$(sluice cloud script $2)" '{name: "'$1'", zone: "west1-a", properties: {
  >   labels: {"sluice-join": "'$2'"}, serviceAccounts: [{email: "'$3'"}], metadata: {items: [
  >   {key: "enable-guest-attributes", value: "TRUE"}, {key: "startup-script", value: $script}]}}}')"; }
  $ make_vm mig-1 extra nodes@demo; make_vm front login login@demo; make_vm wrong login nodes@demo
  $ eventually '[[ $(sluice hosts | grep -c connected) == 2 ]]'; sluice hosts | awk 'NR > 1 { print $1, $2, $3 }'
  front login everyone
  mig-1 compute its-jobs
  $ SLUICE_SOCKET=$vms/front/var/lib/sluice/sluice.sock as alice srun -Q -p extra -C outside printenv SLURMD_NODENAME
  mig-1
  $ eventually 'grep refuses $vms/wrong/console'; grep -o 'no VM called.*' $vms/wrong/console
  no VM called wrong has the label sluice-join and that set's ServiceAccount

Each joins once, so a user of it who publishes a proof gains nothing.

  $ id=$(cloud show front | jq -r .id); mkdir -p again/usr/local; ln -s $CLUSTER_DIR/bin again/usr/local/bin
  $ sluice cloud script login | SLUICE_VM_ROOT=$PWD/again GCE_METADATA_HOST=127.0.0.1:8080/vm/$id nsenter --target $stand_in --net bash
  sluice: cannot join: sluice: error: the controller refuses: that VM has joined already
  [1]
  $ sluice cloud cleanup --yes >/dev/null; cloud inventory; cloud violations
  vm front west1-a
  vm mig-1 west1-a
  vm wrong west1-a
