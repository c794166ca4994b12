#include "model/usage_ledger.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::Payer);
SLUICE_CODEC(sluice::Charge);
