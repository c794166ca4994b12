sluice_library(controller USES core net store)
