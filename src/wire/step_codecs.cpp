#include "wire/codec_definition.h"
#include "wire/output_requests.h"
#include "wire/step_streams.h"
#include "wire/steps.h"

SLUICE_CODEC(sluice::wire::ToJob);
SLUICE_CODEC(sluice::wire::FromJob);
SLUICE_CODEC(sluice::wire::TaskOrder);
SLUICE_CODEC(sluice::wire::TaskReport);
SLUICE_CODEC(sluice::wire::StepLaunch);
SLUICE_CODEC(sluice::wire::StepLayout);
SLUICE_CODEC(sluice::wire::ReadOutput);
SLUICE_CODEC(sluice::wire::OutputWindow);
