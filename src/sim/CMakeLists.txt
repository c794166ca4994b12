sluice_library(sim USES core LIBRARIES libz.a)
