sluice_library(config USES model LIBRARIES libyaml.a)
