sluice_library(versions USES config accounting render)
