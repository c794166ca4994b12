sluice_library(render USES model)
