sluice_library(net USES wire log LIBRARIES ssl crypto Threads::Threads)
