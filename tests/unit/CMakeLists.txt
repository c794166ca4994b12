# tests/unit/NAME tests src/NAME.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(name IN LISTS entries)
  if(TARGET sluice_${name})
    sluice_unit_test(${name} ${name})
  endif()
endforeach()

set_source_files_properties(config/reference_test.cpp PROPERTIES
  COMPILE_DEFINITIONS SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
