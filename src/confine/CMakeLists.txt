sluice_library(confine USES wire)
