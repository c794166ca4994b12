sluice_library(wire USES model)
