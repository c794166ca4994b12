Without cgroups: OverMemoryKill, VSizeFactor and PropagatePrioProcess.

  $ . "$SCENARIO_DIR/common.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=50
  > JobAcctGatherParams=OverMemoryKill
  > JobAcctGatherFrequency=1
  > VSizeFactor=400
  > PropagatePrioProcess=2
  > EOF
  $ hold() { echo "exec python3 -Sc 'import mmap, time; kept = $1; time.sleep(600)'"; }
  $ sbatch -Q --acctg-freq=0 --wrap "$(hold '"x" * (60 << 20)')"; sbatch -Q --wrap "$(hold 'mmap.mmap(-1, 300 << 20)')"; wait_empty
  $ sed -E 's/\([0-9]+ >/(N >/; s/was [0-9]+M$/was N/' slurm-[12].out; sacct -nPX -o State
  slurmstepd: error: StepId=1.batch exceeded memory limit (N > 52428800), being killed
  slurmstepd: error: step batch ran out of memory on n1: the limit was 50M, and the peak was N
  slurmstepd: error: StepId=2.batch exceeded virtual memory limit (N > 209715200), being killed
  slurmstepd: error: step batch ran out of virtual memory on n1: the limit was 200M, and the peak was N
  OUT_OF_MEMORY
  OUT_OF_MEMORY

Tasks take their submitter's nice value, but stay above the daemon's.

  $ above="echo \$((\$(nice) - $(nice)))"
  $ nice -n 5 srun sh -c "$above"; srun sh -c "$above"; nice -n 3 sbatch -Q -W -o out --wrap "$above"; cat out
  5
  1
  3
