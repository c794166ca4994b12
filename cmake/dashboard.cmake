# Builds web/ and embeds it in src/api/dashboard_page.cpp.
option(SLUICE_DASHBOARD "Build the dashboard, which needs Node.js and the npm registry" ON)
if(NOT SLUICE_DASHBOARD)
  return()
endif()

find_program(NODE node REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
set(page ${CMAKE_BINARY_DIR}/page)
set(page_files ${page}/index.html ${page}/icon.svg ${page}/app.js.gz ${page}/app.css.gz)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${page_files}
                   COMMAND ${PROJECT_SOURCE_DIR}/tools/install-web-packages
                   COMMAND ${NODE} ${web}/build.js ${page}
                   DEPENDS ${page_sources} ${web}/build.js ${web}/package-lock.json ${web}/tsconfig.json
                   COMMENT "Building the dashboard"
                   VERBATIM)
set_source_files_properties(dashboard_page.cpp PROPERTIES OBJECT_DEPENDS "${page_files}"
                                                          COMPILE_DEFINITIONS SLUICE_PAGE_FOLDER="${page}")
