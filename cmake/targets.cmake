include(GoogleTest)

# Most of a file's compile time goes to templates that its neighbours also need, so these libraries and the unit tests
# are compiled ten files at a time, and their file-local names must differ. The others are cheap, or have functions that
# the simulator replaces, or small programs take only a part of them.
set(joined_libraries api cli controller core documents scheduler)
function(sluice_join_sources target)
  if(NOT CMAKE_BUILD_TYPE MATCHES "^(Release|Sanitize)$")
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # What would reach the next file: enumerators, short aliases, names that every command has, the codec itself.
    file(STRINGS ${source} loose_names REGEX "^using (enum|namespace|[A-Z] =)|OptionSyntax k|Command k| kUsage =|codec_definition")
    if(loose_names)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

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
  if(name IN_LIST joined_libraries)
    sluice_join_sources(sluice_${name})
  endif()
endfunction()

# sluice_unit_test(NAME folder...): one GoogleTest program from tests/unit/NAME/*.cpp.
function(sluice_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  sluice_join_sources(${name}_test)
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
