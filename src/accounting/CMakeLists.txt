sluice_library(accounting USES model)
