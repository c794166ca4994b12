With a full spool disk new jobs fail with that cause, and running ones keep their results, across a restart too.

  $ mkdir $CLUSTER_DIR/disk; mount -t tmpfs -o size=1m,mode=755 tmpfs $CLUSTER_DIR/disk; trap 'umount -l $CLUSTER_DIR/disk' EXIT
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SlurmdSpoolDir=$CLUSTER_DIR/disk/%n
  > EOF
  $ for code in 3 4; do sbatch -Q --wrap "echo \$\$ >pid.$code; until [ -e go.$code ]; do sleep 0.05; done; exit $code"; done
  $ eventually 'test -s pid.3 -a -s pid.4'; cat /dev/zero >$CLUSTER_DIR/disk/filler 2>/dev/null
  [1]
  $ sbatch -Q --wrap 'touch ran'; wait_state 3 FAILED; scontrol show job 3 | grep -o 'No space left on device'; test -e ran
  No space left on device
  [1]
  $ cluster kill n1; touch go.3; eventually '! test -e /proc/$(cat pid.3)'; cluster start n1; wait_state 1 FAILED
  $ rm $CLUSTER_DIR/disk/filler; touch go.4; wait_state 2 FAILED; sacct -nXP -j 1,2 -o ExitCode
  3:0
  4:0
  $ sbatch -Q -W --wrap true
