# An object library, since commands register themselves and nothing refers to them.
sluice_library(cli OBJECT USES lua spank documents versions steps mpi accounting)
add_executable(sluice main.cpp)
# libc has the one function that libstdc++ would otherwise load libm for.
target_link_libraries(sluice PRIVATE sluice_cli c)
# Its tables would otherwise cost thousands of relocations at each start. It has no privilege to protect.
target_link_options(sluice PRIVATE -no-pie)
sluice_export_spank(sluice)
install(TARGETS sluice)

foreach(name sacct sacctmgr salloc sattach sbatch sbcast scancel scontrol scrontab sdiag seff sinfo sprio squeue sreport srun sshare sstat strigger)
  add_custom_command(TARGET sluice POST_BUILD COMMAND ln -sf sluice ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} TYPE BIN)
endforeach()
