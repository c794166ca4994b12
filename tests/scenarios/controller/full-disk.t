A full disk refuses submissions with that cause, and nothing is lost.

  $ mkdir $CLUSTER_DIR/disk; mount -t tmpfs -o size=8m tmpfs $CLUSTER_DIR/disk; trap 'umount -l $CLUSTER_DIR/disk' EXIT
  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > StateSaveLocation=$CLUSTER_DIR/disk
  > EOF
  $ sbatch -Q -H -J held --wrap 'echo held ran'; sbatch -Q -J running --wrap 'until [ -e go ]; do sleep 0.1; done; echo once >>ran'; wait_state 2 RUNNING
  $ cat /dev/zero >$CLUSTER_DIR/disk/filler 2>/dev/null
  [1]
  $ accepted=0; while BULK=$(head -c 60000 /dev/urandom | base64) sbatch -Q -H -J fill --wrap true 2>refusal; do ((++accepted < 500)) || break; done
  $ grep -o 'No space left' refusal | uniq
  No space left
  $ touch go; squeue -h -n held -o %T; [[ $(squeue -h -n fill | wc -l) == $accepted ]]
  PENDING

With room again, all goes on by itself.

  $ rm $CLUSTER_DIR/disk/filler; eventually 'scontrol release 1'; wait_state 1,2 COMPLETED; cat slurm-1.out ran
  held ran
  once
  $ [[ $(squeue -h -n fill | wc -l) == $accepted ]]
