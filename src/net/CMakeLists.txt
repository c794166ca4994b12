sluice_library(net USES wire log LIBRARIES libboost_url.a ssl crypto Threads::Threads)
