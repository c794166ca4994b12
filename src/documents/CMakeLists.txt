sluice_library(documents USES wire render accounting)
