sluice_library(config USES model)
