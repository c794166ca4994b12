Debian's Puppet runs the module against a temporary root. No service manager is involved.

  $ . "$SCENARIO_DIR/site.sh"
  $ puppet-lint --fail-on-warnings $ROOT/deploy/puppet
  $ puppet() {
  >   /usr/bin/ruby -I $ROOT/build/puppet/usr/lib/ruby/vendor_ruby $ROOT/build/puppet/usr/bin/puppet apply --color=false \
  >     --detailed-exitcodes --modulepath $ROOT/deploy/puppet --{conf,var,code,log,run,public,ssl}dir=$PWD/puppet "$@" >said 2>&1
  > }
  $ manifest() { echo "class { 'sluice': path => ['$CLUSTER_DIR/bin'], $1 }" >site.pp; }
  $ manifest "roles => ['controller'], root => '$PWD/image', config => '$PWD/site', manage_services => false"

With --noop nothing changes. Status 2 is for changes, and a second run has none.

  $ puppet --noop site.pp; grep -c 'returns: current_value' said; ls image
  2
  $ puppet site.pp
  [2]
  $ ls image/var/lib/sluice; sinfo -h -o %l; sacctmgr -nP show account physics format=account
  keys
  log
  state
  1:00:00
  physics
  $ puppet site.pp; echo $?; sluice versions | mask | tail -1
  0
        1* TIME root             4 Puppet

It undoes drift, and a bad file fails the run.

  $ scontrol update PartitionName=main MaxTime=5; puppet site.pp; echo $?; sinfo -h -o %l
  2
  1:00:00
  $ echo Nonsense=1 >>site/slurm.conf; puppet site.pp; echo $?; grep -om1 "unknown key 'Nonsense'" said
  4
  unknown key 'Nonsense'

A node joins once. The facts are there, and each role has its service.

  $ manifest "roles => ['node'], root => '$PWD/worker', controller => '$ADDRESS', token_file => '$PWD/secret', manage_services => false"
  $ echo 'notice("cluster ${facts[sluice][cluster]}")' >>site.pp
  $ puppet site.pp; echo $?; puppet site.pp; echo $?; grep -o 'cluster test' said; sluice hosts | wc -l
  2
  0
  cluster test
  2
  $ manifest "roles => ['controller', 'node'], root => '$PWD/image'"
  $ puppet --noop --tags none --write_catalog_summary site.pp; grep ^service puppet/state/resources.txt
  service[sluice-controller]
  service[sluice-node]
