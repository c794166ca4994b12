file(GLOB sources CONFIGURE_DEPENDS scale_driver/*.cpp)
add_executable(scale-driver ${sources})
target_link_libraries(scale-driver PRIVATE sluice_core sluice_store mimalloc)
set_target_properties(scale-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)

add_executable(fleet-driver fleet_driver/main.cpp)
target_link_libraries(fleet-driver PRIVATE sluice_net mimalloc)
set_target_properties(fleet-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)

add_executable(cloud-driver fleet_driver/vms.cpp)
target_link_libraries(cloud-driver PRIVATE sluice_net mimalloc)
set_target_properties(cloud-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
