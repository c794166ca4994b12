Active checks run as jobs. A new node is gated on them, in the order of their dependencies.

  $ source $SCENARIO_DIR/stand-ins.sh
  $ install -d -m 1777 $CLUSTER_DIR/area; echo 'too slow' >$CLUSTER_DIR/area/hard.n3
  $ program pair <<'EOF'
  > until [[ -e go ]]; do sleep 0.1; done
  > srun -N2 -n2 bash -c '[[ ! -e cable.$SLURMD_NODENAME ]]' 2>/dev/null || { echo no link; exit 1; }
  > sleep 600 & # What it leaves behind delays no verdict.
  > printf "linked $SLURM_JOB_NODELIST"
  > EOF
  $ cat >$CLUSTER_DIR/health.conf <<EOF
  > CheckName=pair Type=active Program=$CLUSTER_DIR/pair When=join Gate=yes After=burn NodesPerJob=2
  > CheckName=burn Type=active Program=$CLUSTER_DIR/probe When=join Gate=yes MaxJobs=1
  > CheckName=gpu-burn-in When=never
  > EOF
  $ cluster_up <<EOF
  > NodeName=n[1-3] CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ wait_story n3 'too slow'; eventually 'squeue -h -t R -n check:pair | grep .'; nodes
  n1 draining waits for check pair
  n2 draining waits for check pair
  n3 drained burn: too slow
  $ job=$(as alice sbatch --parsable --wrap true); squeue -h -j $job -o %T
  PENDING
  $ cluster kill controller; touch go; cluster start controller; wait_state $job COMPLETED
  $ sluice health runs burn | mask | cut -c8- | sort
  NODES  OUTCOME  SUBMITTED            ENDED                MESSAGE
  n1     passed   TIME  TIME
  n2     passed   TIME  TIME
  n3     failed   TIME  TIME  too slow

Once it is mended, the last node is tested beside one that is in service.

  $ rm hard.n3; sluice health run burn n3; wait_node n3 idle; wait_empty
  $ runs() { sluice health runs $1 | mask | awk 'NR > 1 { $1 = $4 = $5 = ""; print }' | xargs -L1; }
  $ runs pair
  n[1,3] passed linked n[1,3]
  n[1-2] passed linked n[1-2]

When a pair fails, each is tried again with a sound node, and only the faulty one is held.

  $ touch cable.n2; sluice health run pair n1,n2; wait_node n2 drained; wait_empty; nodes
  n1 idle none
  n2 drained pair: no link
  n3 idle none

A shipped one needs no file on the nodes. This one has nothing to test without GPUs.

  $ sluice health run gpu-burn-in n1; wait_story n1 'gpu-burn-in: skipped'
