// One file for all that holds a JobRecord, so that its code is compiled once.
#include "model/batch.h"
#include "wire/codec_definition.h"
#include "wire/node_link.h"
#include "wire/requests.h"

SLUICE_CODEC(sluice::wire::Request);
SLUICE_CODEC(sluice::wire::Reply);
SLUICE_CODEC(sluice::wire::FromNode);
SLUICE_CODEC(sluice::wire::ToNode);
SLUICE_CODEC(sluice::JobSpec);
SLUICE_CODEC(sluice::JobRecord);
SLUICE_CODEC(sluice::StepRecord);
SLUICE_CODEC(sluice::NodeRecord);
SLUICE_CODEC(sluice::Event);
SLUICE_CODEC(sluice::Environment);
SLUICE_CODEC(sluice::Counters);
SLUICE_CODEC(sluice::PartitionEdits);
SLUICE_CODEC(sluice::StoredReservations);
