The controller's log has one line for each event, with the job or node.

  $ cluster_up <<EOF
  > NodeName=n[1-2] CPUs=8 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > SlurmctldLogFile=$CLUSTER_DIR/controller.log
  > EOF
  $ as alice sbatch -Q -W -w n1 --wrap 'exit 3'; scontrol update NodeName=n2 State=DRAIN Reason=$'two\nlines'
  $ eventually 'grep -q "n2 updated" $CLUSTER_DIR/controller.log'; grep -oE '(job 1|node n2 updated) .*' $CLUSTER_DIR/controller.log
  job 1 submitted by alice to main
  job 1 started on n1 in main, 1 CPUs
  job 1 ended: FAILED (NonZeroExitCode), exit 3:0
  node n2 updated by root: State=DRAIN Reason=two\nlines
