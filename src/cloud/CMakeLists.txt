sluice_library(cloud USES net render LIBRARIES libboost_json.a jwt)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS startup.sh)
file(READ startup.sh STARTUP_SCRIPT)
file(CONFIGURE OUTPUT startup.sh.inc CONTENT "R\"script(@STARTUP_SCRIPT@)script\"\n" @ONLY)
set_source_files_properties(startup_script.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
