sluice_library(model USES base)
