# Archives, since the shared libraries would bring a second libstdc++.
sluice_library(api USES net documents config
               LIBRARIES libboost_json.a libboost_url.a libabsl_strings.a libabsl_strings_internal.a
                         libabsl_raw_logging_internal.a libabsl_throw_delegate.a jwt)
include(${PROJECT_SOURCE_DIR}/cmake/dashboard.cmake)
