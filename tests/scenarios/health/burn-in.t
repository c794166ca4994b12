The shipped burn-in checks as the jobs that they are, with stand-ins for NVIDIA's programs.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ install -d -m 1777 $CLUSTER_DIR/area; echo Fail >$CLUSTER_DIR/area/verdict.g3
  $ program dcgmi <<'EOF'
  > echo "| Memory | $(cat verdict.$node 2>/dev/null || echo Pass) - All |"
  > EOF
  $ program all_reduce_perf <<'EOF'
  > echo "$node $*" >>reduced
  > ((SLURM_PROCID != 0)) || printf '# %s\n' 'Out of bounds values : 0 OK' 'Avg bus bandwidth : 95.5'
  > EOF
  $ cat >$CLUSTER_DIR/health.conf <<EOF
  > CheckName=gpu-burn-in Gate=yes Environment=PATH=$CLUSTER_DIR:/usr/bin:/bin
  > CheckName=network-burn-in Gate=yes After=gpu-burn-in Platforms=2xGPU Arguments="90 $CLUSTER_DIR/all_reduce_perf"
  > Cause=gpu Cure=replace Wait=0
  > ReplaceProgram=$CLUSTER_DIR/restart
  > EOF
  $ touch $CLUSTER_DIR/area/stuck.g3
  $ cluster_up <<EOF
  > NodeName=g[1-3] CPUs=2 RealMemory=1000 Gres=gpu:2
  > NodeName=c1 CPUs=2 RealMemory=1000
  > GresTypes=gpu
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ for node in c1 g1 g2; do wait_node $node idle; done; wait_story g3 'trying the cure replace'; nodes
  c1 idle none
  g1 idle none
  g2 idle none
  g3 drained gpu-burn-in: DCGM Memory Fail - All
  $ sort -u reduced; story g1 | grep 'check .*passed'
  g1 -b 512M -e 4G -f 2 -g 2 -n 100
  g2 -b 512M -e 4G -f 2 -g 2 -n 100
  check gpu-burn-in: passed: DCGM's tests passed
  check network-burn-in: passed: the bus bandwidth is 95.5 GB/s

The machine that takes the failed one's place must pass both before it gets work.

  $ eventually 'grep g3 restarts'; rm stuck.g3 verdict.g3; SLUICE_CAUSE=gpu $CLUSTER_DIR/restart g3
  $ wait_node g3 idle; story g3 | sed '1,/took the place/d' | grep -e passed -e cure
  check gpu-burn-in: passed: DCGM's tests passed
  the cure replace worked
  check network-burn-in: passed: the bus bandwidth is 95.5 GB/s
