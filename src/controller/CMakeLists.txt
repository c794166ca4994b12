sluice_library(controller USES net store config)
