When a job is cancelled, a task that goes at once does not cut short the time that the others have to save their work.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=1 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=200
  > EOF
  $ cc -o client "$SCENARIO_DIR/pmix_client.c" $(pkg-config --cflags --libs pmix)
  $ cat >task <<'EOF'
  > test "$SLURM_PROCID" = 0 || trap 'sleep 1; touch saved; exit' TERM
  > sleep 100 | ./client hold >"ready$SLURM_PROCID" &
  > wait
  > EOF
  $ job=$(as alice sbatch --parsable -N2 --wrap 'srun sh task')
  $ eventually 'test -s ready0 -a -s ready1'; scancel "$job"; wait_empty
  $ ls saved
  saved
