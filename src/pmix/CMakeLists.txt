# The only part of Sluice that links libpmix.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PMIX REQUIRED IMPORTED_TARGET pmix)

# An object library, since only libpmix refers to the functions of door.cpp.
sluice_library(pmix OBJECT USES mpi LIBRARIES PkgConfig::PMIX Threads::Threads)
add_executable(sluice-pmix main.cpp)
target_link_libraries(sluice-pmix PRIVATE sluice_pmix)
foreach(name listen accept accept4)
  target_link_options(sluice-pmix PRIVATE LINKER:--export-dynamic-symbol=${name})
endforeach()
set_target_properties(sluice-pmix PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sluice-pmix)
