# For tools/sanitize, with Clang, since GCC takes four times as long. Shared libraries stay plain, as programs that are
# not ours load them.
set(SLUICE_SANITIZERS "" CACHE STRING "address,undefined or thread")
set(SLUICE_SANITIZER_REPORTS "" CACHE PATH "A folder that every user may write")
if(NOT SLUICE_SANITIZERS)
  return()
endif()

set(flags -fsanitize=${SLUICE_SANITIZERS} -fsanitize-address-outline-instrumentation -Wno-unused-command-line-argument)
set(is_shared $<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>)
add_compile_options(-w "$<$<NOT:$<OR:${is_shared},$<BOOL:$<TARGET_PROPERTY:POSITION_INDEPENDENT_CODE>>>>:${flags}>")
set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
add_link_options("$<${is_program}:${flags}>")
add_library(sanitizer_options OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/options.c)
target_compile_definitions(sanitizer_options PRIVATE REPORTS="${SLUICE_SANITIZER_REPORTS}")
set_target_properties(sanitizer_options PROPERTIES POSITION_INDEPENDENT_CODE ON)
link_libraries(sanitizer_options $<${is_program}:$<TARGET_OBJECTS:sanitizer_options>>)
