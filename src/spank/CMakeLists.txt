sluice_library(spank USES model)
configure_file(spank.h ${CMAKE_BINARY_DIR}/include/slurm/spank.h COPYONLY)
install(FILES spank.h DESTINATION include/slurm)
