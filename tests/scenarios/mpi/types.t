Every step is offered PMI and PMIx, whatever MpiDefault says, unless it asks for none.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=4 RealMemory=4000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > MpiDefault=none
  > EOF
  $ echo 'echo "${PMI_FD:+pmi} ${PMIX_NAMESPACE:+pmix} ${PMI_SIZE:-nothing}" | xargs' >offered
  $ for option in '' --mpi=pmi2 --mpi=pmix --mpi=pmix_v4 --mpi=none; do srun -Q $option sh offered; done
  pmi pmix 1
  pmi pmix 1
  pmi pmix 1
  pmi pmix 1
  nothing
  $ SLURM_MPI_TYPE=none srun -Q sh offered
  nothing

Neither a step nor a job inherits what an enclosing step was offered.

  $ srun -Q srun --overlap --mpi=none sh offered
  nothing
  $ srun -Q sbatch -Q --wait -o out --wrap 'sh offered'; cat out
  nothing

  $ srun --mpi=list
  MPI plugin types are...
  \tnone (esc)
  \tpmi2 (esc)
  \tpmix (esc)
  specific pmix plugin versions available: pmix_v4
  $ srun --mpi=carrier-pigeon true
  srun: error: Invalid MPI type 'carrier-pigeon', --mpi=list for acceptable types
  [1]
