// Node sets whose nodes are VMs. Intent is stored before each call, and a survey of all that bears the cluster's labels
// finds whatever a call has left behind. All of these but cloud_topology() need State::cloud.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/state.h"
#include "model/cloud_calls.h"
#include "wire/cloud.h"

namespace sluice::core {

void cloud_reports(State& state, CloudResult result);
// All verbs but Script.
Result<wire::CloudStatus> ask_cloud(State& state, const Actor& actor, const wire::CloudQuestion& question);

// The VM that may join as a node now.
struct ExpectedVm {
  VmAddress vm;
  std::uint32_t worker = 0;  // In its slice.
};
enum class Unexpected : std::uint8_t { NoVm, NotYet, NotNow };
std::expected<ExpectedVm, Unexpected> expected_vm(const State& state, std::string_view name);
bool is_vm_node(const State& state, const Node& node);

// Whether the partition has a set whose machine type has not been read, so that nobody knows what fits it.
bool awaits_shape(const State& state, const PartitionConfig& partition);
// As it is now, if that is the name of the tree that is made for the sets.
const Topology* cloud_topology(const State& state, std::string_view name);

}  // namespace sluice::core
