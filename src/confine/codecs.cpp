#include "confine/container_task.h"
#include "confine/namespaces.h"
#include "model/confinement.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::CgroupRoots);
SLUICE_CODEC(sluice::confine::ContainerTask);
SLUICE_CODEC(sluice::confine::NamespaceRequest);
