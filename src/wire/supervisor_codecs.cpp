#include "wire/attendant.h"
#include "wire/codec_definition.h"
#include "wire/supervisor.h"

SLUICE_CODEC(sluice::wire::Spawn);
SLUICE_CODEC(sluice::wire::ToSupervisor);
SLUICE_CODEC(sluice::wire::FromSupervisor);
