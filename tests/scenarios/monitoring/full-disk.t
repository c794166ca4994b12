A change that the store refuses is never announced, and the metrics tell of the fault.

  $ source $SCENARIO_DIR/http.sh
  $ mkdir $CLUSTER_DIR/disk; mount -t tmpfs -o size=8m tmpfs $CLUSTER_DIR/disk; trap 'umount -l $CLUSTER_DIR/disk' EXIT
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > StateSaveLocation=$CLUSTER_DIR/disk
  > EOF
  $ sluice events -k job >live & reader=$!; eventually 'grep ready live'
  $ cat /dev/zero >$CLUSTER_DIR/disk/filler 2>/dev/null
  [1]
  $ for n in $(seq 500); do BULK=$(head -c 60000 /dev/urandom | base64) sbatch --parsable -H --wrap true 2>/dev/null || break; done >accepted
  $ series - metrics 'sluice_store_(writable|failed_commits_total)'
  sluice_store_writable 0
  sluice_store_failed_commits_total 1
  $ eventually 'grep reset live'; awk '$3 == "job.submitted" { print $4 }' live | grep -vxFf accepted
  [1]
  $ rm $CLUSTER_DIR/disk/filler; eventually 'series - metrics sluice_store_writable | grep 1'
  $ eventually '[[ $(grep -c reset live) == 2 ]]'; job=$(sbatch --parsable -H --wrap true); eventually "grep 'submitted $job ' live"
  $ kill $reader
