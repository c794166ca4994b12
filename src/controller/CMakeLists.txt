# With a million jobs, glibc's allocator costs a quarter of the core's time, and stalls it for 20 ms.
sluice_library(controller USES api cloud core net store LIBRARIES mimalloc)
# The simulator replaces functions of these, so no caller may have them inlined.
set_source_files_properties(election.cpp site.cpp worker.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
