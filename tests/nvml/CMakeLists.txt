# Stands in for NVIDIA's library in tests/scenarios/devices.
add_library(nvidia-ml SHARED stand_in.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/nvml)
