sluice_library(supervisor USES spank steps mpi confine)
add_executable(sluice-supervisor main.cpp)
target_link_libraries(sluice-supervisor PRIVATE sluice_supervisor)
# A child that shares its parent's memory must not run the dynamic linker.
target_link_options(sluice-supervisor PRIVATE -Wl,-z,now)
sluice_export_spank(sluice-supervisor)
add_dependencies(sluice-supervisor sluice-pmix pmi2)
install(TARGETS sluice-supervisor)
