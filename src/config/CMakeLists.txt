sluice_library(config USES model spank LIBRARIES libyaml.a)

# The shipped checks are part of the programs, so that a node needs no file for them.
file(GLOB checks CONFIGURE_DEPENDS checks/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${checks})
foreach(check IN LISTS checks)
  cmake_path(GET check STEM name)
  file(READ ${check} script)
  string(APPEND shipped "{\"${name}\", R\"script(${script})script\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_checks.inc CONTENT "@shipped@" @ONLY)
set_source_files_properties(shipped_checks.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
