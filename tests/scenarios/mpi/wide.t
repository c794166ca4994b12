Both protocols start a step on more nodes than TreeWidth, and than one level of a launch reaches.

  $ cluster_up <<EOF
  > NodeName=n[1-20] CPUs=1 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > TreeWidth=2
  > EOF
  $ cc -o client "$SCENARIO_DIR/pmix_client.c" $(pkg-config --cflags --libs pmix)
  $ as alice srun -Q --mpi=pmix -N20 ./client | grep -c 'of 20.*is right'
  20

This task speaks PMI-1 by hand, and prints the name of the next task's node.

  $ cat >task <<'EOF'
  > ask() { echo "cmd=$*" >&"$PMI_FD"; read -r answer <&"$PMI_FD"; }
  > ask init pmi_version=1 pmi_subversion=1
  > ask put "kvsname=$PMI_JOBID key=$PMI_RANK value=$SLURMD_NODENAME"
  > ask barrier_in
  > ask get "kvsname=$PMI_JOBID key=$(((PMI_RANK + 1) % PMI_SIZE))"
  > echo "$PMI_RANK ${answer##*=}"
  > ask finalize
  > EOF
  $ as alice srun -Q --mpi=pmi2 -N20 bash task | sort -n | cut -d' ' -f2 | xargs
  n2 n3 n4 n5 n6 n7 n8 n9 n10 n11 n12 n13 n14 n15 n16 n17 n18 n19 n20 n1
