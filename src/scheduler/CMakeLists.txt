sluice_library(scheduler USES accounting)
