Node sets go through plan and apply. The shapes that were learnt from the cloud are no change.

  $ . $SCENARIO_DIR/cloud.sh
  $ cloud_up <<EOF
  > CloudNodeSet=cpu Template=plain MaxNodes=2
  > CloudNodeSet=gpu Template=plain MaxNodes=1 MachineTypes=a2-highgpu-2g
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ sluice plan
  No changes.
  $ mkdir site; sed 's/MaxNodes=2/MaxNodes=3/' $SLURM_CONF >site/slurm.conf; sluice apply site
  + node test-cpu-2
  ~ node set cpu
      Nodes: test-cpu-[0-1] -> test-cpu-[0-2]
  ~ partition main
      Nodes: test-cpu-[0-1],test-gpu-0 -> test-cpu-[0-2],test-gpu-0
      on nodes test-cpu-[0-2],test-gpu-0
  ~ file slurm.conf
      - CloudNodeSet=cpu Template=plain MaxNodes=2
      + CloudNodeSet=cpu Template=plain MaxNodes=3
  ~ source of the configuration: the controller's own files -> versions
  Version 1 is in force.
  Confirmed by 0 nodes.
  Not connected, and will get it before any job (4): test-cpu-[0-2],test-gpu-0
  $ srun -Q -w test-cpu-2 true && sluice plan site
  No changes.
