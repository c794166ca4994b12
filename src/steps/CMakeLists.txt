sluice_library(steps USES wire mpi)
