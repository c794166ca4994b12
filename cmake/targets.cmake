include(GoogleTest)

# sluice_library(NAME [OBJECT] [USES folder...] [LIBRARIES library...]): this folder's sources, less main.cpp.
# tests/tools/test_layers.py holds the folder's includes to USES.
function(sluice_library name)
  cmake_parse_arguments(arg "OBJECT" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND sluice_)
  if(NOT sources)
    add_library(sluice_${name} INTERFACE)
    target_link_libraries(sluice_${name} INTERFACE ${arg_USES})
    return()
  elseif(arg_OBJECT)
    add_library(sluice_${name} OBJECT ${sources})
  else()
    add_library(sluice_${name} STATIC ${sources})
  endif()
  target_link_libraries(sluice_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
endfunction()

# sluice_unit_test(NAME folder...): one GoogleTest program from tests/unit/NAME/*.cpp.
function(sluice_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  list(TRANSFORM ARGN PREPEND sluice_)
  target_link_libraries(${name}_test PRIVATE ${ARGN} gtest gtest_main rapidcheck Threads::Threads)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  # Optimising the tests would take longer than running them.
  target_compile_options(${name}_test PRIVATE $<$<CONFIG:Release>:-O0 -U_FORTIFY_SOURCE>)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# For a program that loads SPANK plugins: they call these in it.
function(sluice_export_spank target)
  foreach(name spank_* slurm_error slurm_info slurm_verbose slurm_debug slurm_debug2 slurm_debug3 slurm_spank_log)
    target_link_options(${target} PRIVATE LINKER:--export-dynamic-symbol=${name})
  endforeach()
endfunction()
