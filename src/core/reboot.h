// Reboots that an administrator or a job asks for, and the features that they change.
#pragma once

#include <string>
#include <vector>

#include "core/state.h"

namespace sluice {
struct RebootNodes;
}

namespace sluice::core {

Result<> reboot_nodes(State& state, const Actor& actor, const RebootNodes& request);
// For a node with a reboot. One that has been issued may still happen, and is then unexpected.
void cancel_reboot(State& state, Node& node);
// For NodeView::next_state.
std::string_view next_state_of(const Node& node);

// For a job that has just been given its nodes. Returns whether it must wait for any to reboot.
bool reboot_for_job(State& state, const JobRecord& job);
// Until when a waiting job takes only nodes that have its features active; 0 if it need not.
Instant boot_delay_end(const ClusterConfig& config, const JobRecord& job);
bool may_change_features(const State& state, const JobRecord& job);
// scontrol's ActiveFeatures.
Result<> check_active_features(const State& state, const std::vector<std::string>& available,
                               const std::vector<std::string>& active);

}  // namespace sluice::core
