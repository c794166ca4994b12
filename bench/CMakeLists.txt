file(GLOB sources CONFIGURE_DEPENDS scale_driver/*.cpp)
add_executable(scale-driver ${sources})
target_link_libraries(scale-driver PRIVATE sluice_core sluice_store mimalloc)
set_target_properties(scale-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
