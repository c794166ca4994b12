cmake_minimum_required(VERSION 4.4)
project(sluice VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/sanitizers.cmake)
include(cmake/targets.cmake)

file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt bench/CMakeLists.txt tests/*/CMakeLists.txt)
enable_testing()
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# All that is installed, without the tests and benchmarks.
add_custom_target(programs)
list(FILTER folders INCLUDE REGEX "/src/[^/]+/CMakeLists.txt$")
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  add_dependencies(programs ${targets})
endforeach()
include(cmake/install.cmake)
