# An archive, since the shared library would bring a second libstdc++.
sluice_library(oci USES confine lua LIBRARIES libboost_json.a)
add_executable(sluice-oci main.cpp)
target_link_libraries(sluice-oci PRIVATE sluice_oci)
add_custom_command(TARGET sluice-oci POST_BUILD COMMAND ln -sf sluice-oci ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scrun)
install(TARGETS sluice-oci)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scrun TYPE BIN)
