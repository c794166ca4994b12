sluice_library(store USES wire LIBRARIES sqlite3 crypto)
# Only its header: postgres/libpq.cpp loads the library when it is needed.
find_path(LIBPQ_INCLUDE_DIR libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
target_include_directories(sluice_store SYSTEM PRIVATE ${LIBPQ_INCLUDE_DIR})
