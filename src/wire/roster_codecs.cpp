#include "model/orders.h"
#include "wire/codec_definition.h"
#include "wire/enrolment.h"

SLUICE_CODEC(sluice::wire::Enrol);
SLUICE_CODEC(sluice::wire::EnrolAnswer);
SLUICE_CODEC(sluice::JoinToken);
SLUICE_CODEC(sluice::JoinedHost);
SLUICE_CODEC(sluice::NumberedOrder);
