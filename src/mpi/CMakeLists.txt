sluice_library(mpi USES wire)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PMIX REQUIRED pmix)
# Tasks are told the server's version before it runs.
set_source_files_properties(pmix_host.cpp PROPERTIES COMPILE_DEFINITIONS SLUICE_PMIX_VERSION="${PMIX_VERSION}")
