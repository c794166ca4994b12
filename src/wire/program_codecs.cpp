#include "wire/codec_definition.h"
#include "wire/hook_records.h"
#include "wire/programs.h"

SLUICE_CODEC(sluice::wire::RunProgram);
SLUICE_CODEC(sluice::wire::ProgramNews);
SLUICE_CODEC(sluice::wire::StoredProgram);
SLUICE_CODEC(sluice::wire::ArraySummary);
SLUICE_CODEC(sluice::wire::TriggerCounters);
SLUICE_CODEC(sluice::wire::Crontab);
SLUICE_CODEC(sluice::Trigger);
