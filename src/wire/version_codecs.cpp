#include "wire/codec_definition.h"
#include "wire/versions.h"

SLUICE_CODEC(sluice::Sources);
SLUICE_CODEC(sluice::wire::VersionOrder);
SLUICE_CODEC(sluice::wire::VersionQuestion);
SLUICE_CODEC(sluice::wire::VersionReport);
SLUICE_CODEC(sluice::wire::NodeVersion);
SLUICE_CODEC(sluice::wire::VersionBook);
