# The product's libraries, with their edges replaced at the link: of two definitions the first counts, which is ours.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(simulator OBJECT ${sources})
target_link_libraries(simulator PUBLIC sluice_controller sluice_node)
target_link_options(simulator INTERFACE LINKER:--allow-multiple-definition)
foreach(name access chmod close fchmod fchown flock fstat fsync lstat mkdir mkostemp open read rename stat unlink write
             clock_gettime getentropy geteuid malloc_trim mi_collect usleep fork kill posix_spawn pthread_create socket
             dlopen mount posix_spawnp rmdir)
  target_link_options(simulator INTERFACE LINKER:--wrap=${name})
endforeach()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
add_executable(sluice-proof)
target_link_libraries(sluice-proof PRIVATE simulator)
add_test(NAME simulator.Seeds COMMAND sluice-proof 1 1000)

# tests/slow/plant-bugs writes a spoilt copy of one of the product's files here.
set(planted ${CMAKE_BINARY_DIR}/planted.cpp)
set_source_files_properties(${planted} PROPERTIES GENERATED ON)
add_executable(sluice-proof-planted EXCLUDE_FROM_ALL ${planted})
target_link_libraries(sluice-proof-planted PRIVATE simulator)
set_target_properties(sluice-proof-planted PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
