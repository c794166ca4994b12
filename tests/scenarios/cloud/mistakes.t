A wrong template, zone, machine type, permission or project stops that set with the cause, and its jobs stay queued.

  $ . $SCENARIO_DIR/cloud.sh
  $ echo 'exit 3' >$CLUSTER_DIR/broken
  $ cloud_up <<EOF
  > CloudNodeSet=a Template=nope MaxNodes=2
  > CloudNodeSet=b Template=plain MaxNodes=2 Zones=mars1-a
  > CloudNodeSet=c Template=plain MaxNodes=2 MachineTypes=z9-huge
  > CloudNodeSet=d Template=plain MaxNodes=2
  > CloudNodeSet=e Template=plain MaxNodes=2 StartupScript=broken ResumeTimeout=1
  > PartitionName=a Nodes=a
  > PartitionName=d Nodes=d
  > PartitionName=e Nodes=e
  > EOF
  $ cloud fault '{"on": "bulkInsert", "status": 403, "reason": "forbidden"}'
  $ submit -p a -c2 --mem=4G --wrap true; submit -p d --wrap true; wait_cause 2 forbidden; submit -p e --wrap true
  1
  2
  3
  $ wait_cause 3 'status 3'; wait_no_vms; sets
  a 2 0 0.00 0.00 stopped stopped: template nope: HTTP 404 notFound: The resource 'nope' was not found
  b 2 0 0.00 0.00 stopped stopped: zone mars1-a: HTTP 404 notFound: The resource 'mars1-a' was not found
  c 2 0 0.00 0.00 stopped stopped: there is no machine type z9-huge in east1-a,east1-b
  d 2 0 0.00 0.00 stopped stopped: HTTP 403 forbidden: forbidden
  e 2 0 0.00 0.00 stopped stopped: 3 launches in a row have not joined: the set's StartupScript ended with status 3 (124 is StartupTimeout)
  $ reason 1
  ReqNodeNotAvail, cannot power up: node set a: stopped: template nope: HTTP 404 notFound: The resource 'nope' was not found
  $ scancel 3; sed -i s/Project=demo/Project=typo/ $SLURM_CONF; scontrol reconfigure; wait_cause 2 project; reason 2
  ReqNodeNotAvail, cannot power up: node set d: stopped: template plain: HTTP 404 notFound: The project was not found
  $ sed -i 's/Project=typo/Project=demo/; s/nope/plain/' $SLURM_CONF; scontrol reconfigure
  $ wait_state 1 COMPLETED; wait_state 2 COMPLETED; sacct -DXnP -j 1,2 -o State
  COMPLETED
  COMPLETED
  $ cloud violations

Lines that cannot work are refused before anything is made.

  $ check() { printf '%s\n' "$@" >bad.conf; sluice check bad.conf 2>&1 | grep -o 'error: .*'; }
  $ provider='CloudProvider=gce Project=p Zones=a-b'
  $ check 'CloudNodeSet=a Template=t MaxNodes=1'
  error: CloudNodeSet=a: it needs a CloudProvider line
  $ check 'CloudProvider=aws'; check "$provider Package=gs://b/p.tar.gz"
  error: CloudProvider=aws: the only provider is gce
  error: CloudProvider=gce: Package and PackageSha256, of 64 digits, go together
  $ for keys in 'Template=t' 'MaxNodes=1' 'Template=t Static=1 Exclusive=yes' 'Template=t Static=1 Price=-1' \
  >   'Template=t?x Static=1' 'Template=t Static=1 Zone=a' 'Template=t Static=1 StartupScript=absent' 'Kind=login' \
  >   'Template=t Static=1 Weight=heavy'; do check "$provider" "CloudNodeSet=a $keys" | cut -c-90; done
  error: CloudNodeSet=a: it needs MaxNodes or Static
  error: CloudNodeSet=a: it needs a Template, or a TpuType
  error: CloudNodeSet=a: exclusive VMs cannot be static
  error: CloudNodeSet=a: a Price is a number such as 0.19, with up to six decimals
  error: CloudNodeSet=a: Template, Domain and reservations are in small letters, digits and 
  error: unknown key 'Zone' for CloudNodeSet* (glob)
  error: StartupScript=absent: * (glob)
  error: CloudNodeSet=a: it needs the ServiceAccount that its VMs have
  error: Weight=heavy: * (glob)
  $ check "$provider MonthlyBudget=5" 'CloudNodeSet=a Template=t Static=1'
  error: CloudNodeSet=a: under MaxHourlyCost or MonthlyBudget it needs a Price, which may be 0
