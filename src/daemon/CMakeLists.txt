sluice_library(daemon USES controller node config sim)
add_executable(sluiced main.cpp)
target_link_libraries(sluiced PRIVATE sluice_daemon)
install(TARGETS sluiced)
