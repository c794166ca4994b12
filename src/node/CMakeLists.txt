sluice_library(node USES net steps confine)
