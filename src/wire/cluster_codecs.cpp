#include "wire/clusters.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::wire::LinkedCluster);
SLUICE_CODEC(sluice::wire::ClusterToken);
SLUICE_CODEC(sluice::wire::UnsentJob);
SLUICE_CODEC(sluice::wire::ClusterQuestion);
SLUICE_CODEC(sluice::wire::ClusterList);
SLUICE_CODEC(sluice::wire::ClusterGreeting);
SLUICE_CODEC(sluice::wire::Visitor);
SLUICE_CODEC(sluice::wire::Letter);
