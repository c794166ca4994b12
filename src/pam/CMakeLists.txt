# It is loaded into sshd, so it has none of Sluice's other code, and exports one function.
add_library(pam_slurm_adopt MODULE module.cpp)
set_target_properties(pam_slurm_adopt PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/sluice)
target_link_libraries(pam_slurm_adopt PRIVATE pam)
# A sanitizer's runtime cannot be loaded into a program that has already started.
target_compile_options(pam_slurm_adopt PRIVATE -fno-sanitize=all)
target_link_options(pam_slurm_adopt PRIVATE -fno-sanitize=all LINKER:--exclude-libs,ALL LINKER:--no-undefined)
install(TARGETS pam_slurm_adopt LIBRARY DESTINATION lib/sluice)
