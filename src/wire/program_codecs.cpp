#include "wire/codec_definition.h"
#include "wire/programs.h"

SLUICE_CODEC(sluice::wire::RunProgram);
SLUICE_CODEC(sluice::wire::ProgramNews);
SLUICE_CODEC(sluice::wire::StoredProgram);
