sluice_library(scheduler USES model)
