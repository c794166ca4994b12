# All that calls a GPU's driver, libpam or libcurl on a node. It is a program of its own, so that a call that hangs or
# crashes costs no daemon and no supervisor.
sluice_library(devices USES config node supervisor)
add_executable(sluice-devices main.cpp)
target_link_libraries(sluice-devices PRIVATE sluice_devices)
install(TARGETS sluice-devices)
