sluice_library(core USES scheduler versions wire)
