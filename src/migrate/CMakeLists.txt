sluice_library(migrate USES importer controller)
