A fence completes although the daemons were down when some tasks entered it.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=1 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > EOF
  $ cc -o client "$SCENARIO_DIR/pmix_client.c" $(pkg-config --cflags --libs pmix)
  $ cat >task <<'EOF'
  > touch "ready$SLURM_PROCID"
  > until test -e go; do sleep 0.05; done
  > touch "begun$SLURM_PROCID"
  > exec ./client large
  > EOF
  $ as alice srun -Q -N2 sh task >out & eventually 'test -e ready0 -a -e ready1'
  $ for daemon in controller n1 n2; do cluster kill $daemon; done
  $ touch go; eventually 'test -e begun0 -a -e begun1'; sleep 0.5
  $ for daemon in controller n2 n1; do cluster start $daemon; done
  $ wait $!; grep -c 'is right' out
  2
