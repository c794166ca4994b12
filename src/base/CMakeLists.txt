sluice_library(base)
