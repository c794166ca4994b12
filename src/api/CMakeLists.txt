sluice_library(api USES net documents config LIBRARIES libboost_json.a libboost_url.a absl_strings jwt)
include(${PROJECT_SOURCE_DIR}/cmake/dashboard.cmake)
