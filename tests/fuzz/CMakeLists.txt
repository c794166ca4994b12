# tools/fuzz builds this with clang. The few sources that it takes from big libraries spare it those.
set(borrowed cli/scrontab/table cli/submit/directives cli/submit/foreign_directives confine/container_task
             importer/sacct_line importer/table_file net/loop net/multiplexer net/pacer net/socket net/stream oci/bundle sim/swf
             steps/bind_options steps/rank_programs store/stretch_block)
list(TRANSFORM borrowed REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.cpp")
add_library(fuzzers OBJECT fuzzer.cpp file_fuzzers.cpp option_fuzzers.cpp value_fuzzers.cpp wire_fuzzers.cpp ${borrowed})
target_link_libraries(fuzzers PUBLIC sluice_config sluice_render sluice_accounting sluice_mpi sluice_log
                                     libboost_json.a libz.a Threads::Threads)
target_compile_options(fuzzers PRIVATE $<$<CONFIG:Release>:-O0 -U_FORTIFY_SOURCE>)

if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(sluice-fuzz main.cpp)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
                  OUTPUT_VARIABLE driver OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_libraries(sluice-fuzz PRIVATE fuzzers ${driver})
else()
  add_executable(fuzz_test seeds_test.cpp)
  target_link_libraries(fuzz_test PRIVATE fuzzers gtest gtest_main)
  set_target_properties(fuzz_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  add_test(NAME fuzz.Seeds COMMAND fuzz_test)
endif()
