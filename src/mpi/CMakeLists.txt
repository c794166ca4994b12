sluice_library(mpi USES wire)
