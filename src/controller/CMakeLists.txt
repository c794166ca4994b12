# With a million jobs, glibc's allocator costs a quarter of the core's time, and stalls it for 20 ms.
sluice_library(controller USES api cloud core net store LIBRARIES mimalloc)
