sluice_library(log USES base)
