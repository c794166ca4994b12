#include "wire/cloud.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::wire::CloudQuestion);
SLUICE_CODEC(sluice::wire::CloudStatus);
SLUICE_CODEC(sluice::wire::StoredExclusions);
SLUICE_CODEC(sluice::wire::StoredPool);
SLUICE_CODEC(sluice::wire::Spending);
SLUICE_CODEC(sluice::VmLaunch);
