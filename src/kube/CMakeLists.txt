sluice_library(kube USES net versions LIBRARIES libboost_json.a)
add_executable(sluice-kube main.cpp)
target_link_libraries(sluice-kube PRIVATE sluice_kube)
install(TARGETS sluice-kube)
