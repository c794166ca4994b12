sluice_library(daemon USES controller node config)
add_executable(sluiced main.cpp)
target_link_libraries(sluiced PRIVATE sluice_daemon)
install(TARGETS sluiced)
