sluice_library(importer USES core store LIBRARIES Threads::Threads)
