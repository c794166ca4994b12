#include "model/accounts.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::ClusterRecord);
SLUICE_CODEC(sluice::Qos);
SLUICE_CODEC(sluice::Account);
SLUICE_CODEC(sluice::User);
SLUICE_CODEC(sluice::Association);
SLUICE_CODEC(sluice::Wckey);
SLUICE_CODEC(sluice::LicenseResource);
SLUICE_CODEC(sluice::Transaction);
