cmake_minimum_required(VERSION 3.25)
project(sluice VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)

file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt bench/CMakeLists.txt tests/*/CMakeLists.txt)
enable_testing()
foreach(list_file IN LISTS folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
