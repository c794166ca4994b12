#include "wire/attendant.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::wire::ToAttendant);
SLUICE_CODEC(sluice::wire::Readings);
SLUICE_CODEC(sluice::HostDevices);
