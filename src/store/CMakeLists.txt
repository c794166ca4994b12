sluice_library(store USES wire LIBRARIES sqlite3 crypto)
