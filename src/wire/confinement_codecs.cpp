#include "model/confinement.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::NodeConfinement);
