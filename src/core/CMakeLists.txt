sluice_library(core USES scheduler config wire)
