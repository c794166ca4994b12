# For programs that link libpmi2. It is loaded into theirs, so it exports the PMI-2 interface and nothing else.
sluice_library(libpmi2 OBJECT USES mpi)
add_library(pmi2 SHARED $<TARGET_OBJECTS:sluice_libpmi2> ../mpi/pmi_wire.cpp)
set_target_properties(sluice_libpmi2 PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(pmi2 PROPERTIES VERSION 0.0.0 SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/sluice)
target_link_options(pmi2 PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
configure_file(pmi2.h ${CMAKE_BINARY_DIR}/include/slurm/pmi2.h COPYONLY)
install(TARGETS pmi2 LIBRARY DESTINATION lib/sluice)
install(FILES pmi2.h DESTINATION include/slurm)
