// Bringing the state into being, and changing its configuration while it runs.
#pragma once

#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

// Fills a fresh State. It starts a new epoch; all that is derived, orders included, follows from the records.
Result<> restore(State& state, ClusterConfig files, const std::string& files_digest, StoredState stored);
// Refuses to remove a node or partition that has jobs.
Result<> reconfigure(State& state, ClusterConfig files, const std::string& files_digest);
// Its two halves. The first adds the dynamic nodes to `files`, changes nothing else, and returns those that `files`
// had.
Result<std::vector<Node*>> admit_configuration(State& state, ClusterConfig& files);
void install_configuration(State& state, ClusterConfig files, const std::string& files_digest,
                           const std::vector<Node*>& overtaken);
Result<> edit_partition(State& state, const Actor& actor, const EditPartition& edit);
// Makes State::config and the scheduler anew.
void rebuild(State& state);

}  // namespace sluice::core
