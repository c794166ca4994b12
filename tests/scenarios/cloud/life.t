A few lines make node sets. Their shapes come from their machine types.

  $ . $SCENARIO_DIR/cloud.sh
  $ printf '\xef\xbb\xbf#!/bin/sh\r\necho "it'"'"'s $(hostname)" >$SLUICE_VM_ROOT/greeted\r\n' >$CLUSTER_DIR/greet
  $ ln -s $CLUSTER_DIR/bin $vms/bin; tar -czf $vms/sluice.tar.gz -C $vms bin; cloud set '{"image_has_sluice": false}'
  $ cloud_up Package=gs://bucket/sluice.tar.gz PackageSha256=$(sha256sum <$vms/sluice.tar.gz | cut -c-64) StartupScript=greet <<EOF
  > CloudNodeSet=cpu Template=plain MaxNodes=4 Domain=hpc.example Price=3600 Features=cheap SuspendTime=600
  > CloudNodeSet=gpu Template=plain MaxNodes=1 MachineTypes=a2-highgpu-2g
  > CloudNodeSet=arm Template=plain MaxNodes=1 MachineTypes=t2a-standard-4
  > CloudNodeSet=own Template=plain MaxNodes=1 MachineTypes=n2-custom-6-10240 ThreadsPerCore=1
  > CloudNodeSet=any Template=plain MaxNodes=1 MachineTypes=n2-standard-8,c2-standard-8
  > CloudMount=/home Source=10.0.0.2:/home NodeSets=cpu
  > CloudMount=/other Source=bucket Type=gcsfuse NodeSets=gpu
  > PartitionName=main Nodes=cpu Default=YES
  > PartitionName=rest Nodes=gpu,arm,own,any
  > EOF
  $ sinfo -h -e -o '%N %z %m %G %T' | sort
  test-any-0 1:4:2 30663 (null) idle~
  test-arm-0 1:4:1 15504 (null) idle~
  test-cpu-[0-3] 1:1:2 7552 (null) idle~
  test-gpu-0 1:12:2 168580 gpu:nvidia-tesla-a100:2 idle~
  test-own-0 1:3:1 9540 (null) idle~
  $ scontrol show partition main | field DefMemPerCPU
  DefMemPerCPU=3776

A job's VMs come in one call. Each fetches the package, mounts, runs the site's script and joins.

  $ as alice srun -Q -N2 sh -c 'sleep 1; echo $SLURMD_NODENAME $(hostname)' | sort
  test-cpu-0 test-cpu-0.hpc.example
  test-cpu-1 test-cpu-1.hpc.example
  $ cloud events; cd $vms/test-cpu-0; cat mounted greeted | mask; cd $OLDPWD
  made 2 n2-standard-2 in east1-a
  -t nfs -o defaults 10.0.0.2:/home DIR/vms/test-cpu-0/home
  it's test-cpu-0.hpc.example
  $ cloud show test-cpu-0 | jq -c '(.labels | keys), (.disks[0] | .autoDelete, (.initializeParams.labels | length)), (.metadata | keys)'
  ["sluice-cluster","sluice-launch","sluice-owner","sluice-set","team"]
  true
  4
  ["enable-guest-attributes","enable-oslogin","startup-script"]
  $ sluice cloud status | sed '1,/^$/d'
  KIND NAME       LOCATION TYPE          STATE
  vm   test-cpu-0 east1-a  n2-standard-2 up
  vm   test-cpu-1 east1-a  n2-standard-2 up
  $ scontrol show node test-cpu-0 | field NodeHostName InstanceType
  NodeHostName=test-cpu-0.hpc.example
  InstanceType=n2-standard-2

The next job gets a VM that is up. A job costs its part of its VMs: here one for each second and VM.

  $ as bob srun -Q true; cloud events
  $ sluice cloud cost -a -n -j 1 | head -1 | awk '{ split($2, time, ":"); print $1, ($3 > 0), $3 == 2 * time[3] }'
  1 1 1
  $ sluice cloud cost -a -n --by user | cut -d' ' -f1
  alice
  bob
  total

What a job can read on its VM lets it join neither as that node nor as another, and nor does an ordinary token.

  $ authority=$(sluice cloud script cpu | sed -n "s/^authority='\(.*\)'/\1/p")
  $ address=$(sluice cloud script cpu | sed -n "s/^controller='\(.*\)'/\1/p")
  $ proof=$(cloud show test-cpu-0 | jq -r '.attributes["sluice/proof"]')
  $ join() { nsenter --target $stand_in --net sluice join --dir $vms/spare --no-start --name $1 $address ${2:-sluice1-$authority-${proof::32}}; }
  $ join test-cpu-0; join test-cpu-2 $(sluice hosts token -q)
  sluice: error: the controller refuses: no VM is awaited for node test-cpu-0
  sluice: error: the controller refuses: the name test-cpu-2 is taken; a token from 'sluice hosts token --name test-cpu-2' takes it over
  [1]
  $ cloud set '{"boots": false}'; scontrol power up test-cpu-2; eventually 'cloud inventory | grep cpu-2'
  $ curl -s --unix-socket $vms/control.sock -H 'Metadata-Flavor: Google' -X PUT -d own http://localhost/vm/$(cloud show test-cpu-2 | jq -r .id)/computeMetadata/v1/instance/guest-attributes/sluice/proof
  $ join test-cpu-2
  sluice: error: the controller refuses: VM test-cpu-2 has published another proof
  [1]

Only administrators see and remove what the cluster owns. A reconfigure may not forget it.

  $ as alice sluice cloud status; as alice sluice cloud cleanup --yes; as alice sluice cloud notice test-cpu-0
  sluice: error: Access/permission denied
  sluice: error: Access/permission denied
  sluice: error: Access/permission denied
  [1]
  $ sed -i s/Project=demo/Project=other/ $SLURM_CONF; scontrol reconfigure 2>&1 | grep -o 'The cluster still.*demo'
  The cluster still has VMs in project demo
  $ sed -i s/Project=other/Project=demo/ $SLURM_CONF
  $ cloud create '{"name": "theirs", "zone": "east1-a"}'
  $ job=$(submit -w test-cpu-1 --wrap "$until_go"); wait_state $job RUNNING
  $ sluice cloud cleanup </dev/null 2>&1 | tail -1
  Stop every set and remove all of this? Jobs on these VMs are requeued, or fail. [y/N] sluice: error: nothing was removed
  $ sluice cloud cleanup --yes; cloud inventory; sluice hosts | wc -l
  KIND NAME       LOCATION TYPE          STATE
  vm   test-cpu-0 east1-a  n2-standard-2 up
  vm   test-cpu-1 east1-a  n2-standard-2 up
  vm   test-cpu-2 east1-a  n2-standard-2 booting
  All is removed. The sets stay stopped until 'sluice cloud resume'.
  vm theirs east1-a
  1
  $ cluster kill controller; cluster start controller; wait_cause $job cleaned; reason $job
  ReqNodeNotAvail, cannot power up: node set cpu: stopped: cleaned up by root
  $ sacctmgr -nP show instance format=NodeName,InstanceType
  test-cpu-0|n2-standard-2
  test-cpu-1|n2-standard-2
  test-cpu-2|n2-standard-2
  $ cloud set '{"boots": true}'; touch go; sluice cloud resume cpu; wait_state $job COMPLETED
  $ cloud violations
