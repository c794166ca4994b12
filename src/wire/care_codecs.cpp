#include "model/care.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::NodeCare);
SLUICE_CODEC(sluice::CheckLog);
