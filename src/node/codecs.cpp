#include "node/notes.h"
#include "node/peer_messages.h"
#include "wire/codec_definition.h"

SLUICE_CODEC(sluice::node::JournalEntry);
SLUICE_CODEC(sluice::node::SpoolNote);
SLUICE_CODEC(sluice::node::EndNote);
SLUICE_CODEC(sluice::node::StagesNote);
SLUICE_CODEC(sluice::node::ScriptNote);
SLUICE_CODEC(sluice::node::PlaceNote);
SLUICE_CODEC(sluice::node::CountersNote);
SLUICE_CODEC(sluice::node::StepNote);
SLUICE_CODEC(sluice::node::PeerRequest);
SLUICE_CODEC(sluice::node::ToBranch);
SLUICE_CODEC(sluice::node::FromBranch);
