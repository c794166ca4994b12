// The one life cycle of wanted against existing nodes: off, starting, on, stopping. A site's programs or a cloud only
// carry out its effects. All that is under way is in the nodes' records, so it goes on after a restart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

inline bool is_powered_on(const Node& node) { return node.record.power.stage == PowerStage::On; }
// The node's own, a partition's or the cluster's.
Seconds resume_timeout(const State& state, const Node& node);
Seconds suspend_time(const State& state, const Node& node);

// Whether powering it down and up gives it another machine.
bool can_replace(const State& state, const Node& node);
// It takes no more jobs, and is powered down once it has none, and then up again. Its holds stay.
void replace_node(State& state, Node& node);

// These three come before a rebuild. The second changes nothing on failure.
Result<> restore_power(State& state, const std::vector<NamedRecord>& stored);
Result<> check_power_change(const State& state, const ClusterConfig& files);
void carry_over_power(State& state, ClusterConfig& files, const std::string& files_digest);
// Within a rebuild: on State::site first, then on the new configuration, before any node is reviewed.
void prepare_power(State& state);
void configure_power(State& state, ClusterConfig& config);

// What the node has reported, or for a VM that is yet to come, what the latest of its set has.
const Hardware& expected_hardware(const State& state, NodeIndex index);

// The rest need State::power.

// As part of the node's review. Returns whether jobs may have it, as far as its power and its link go.
bool follow_power(State& state, Node& node);
// After that job has left it.
void note_leaving(State& state, Node& node, JobKey job);
// The controller has set it down. A VM is then replaced.
void note_lost(State& state, Node& node);
// Does one bounded piece of work, if there is any. Jobs start only once there is none.
bool step_power(State& state);
// Asks for all that the steps have gathered. Returns whether that leaves more steps to take.
bool dispatch_power(State& state);
Instant next_power_time(const State& state);

// Why a daemon that started then may not register as the node; empty if it may.
std::string_view bar_to_registering(const State& state, const Node& node, Instant daemon_start);
// Before a registration is judged, and after its orders have been repeated. Neither needs State::power.
void power_on(State& state, Node& node);
void release_waiting_jobs(State& state, Node& node, bool has_come_up);

// Whether the caps have room for the nodes that the start would power up. If not, the job waits for room.
bool afford_start(State& state, const scheduler::Start& start);
// For a job that has just been given its nodes, before any launch.
void await_power(State& state, Job& job);
// For one that has lost a node and goes on.
void recheck_power(State& state, Job& job);
// The node has reported other devices than it was thought to have, so jobs that wait for it are fitted anew.
void refit_waiting_jobs(State& state, Node& node);
// Adds what keeps nodes from coming up to the reason of a pending job.
void explain_power(const State& state, JobKey leader, JobView& view);

// scontrol power, and scontrol update's keys for it. None needs State::power.
struct PowerChange {
  enum class Verb : std::uint8_t { None, Up, Down, DownAsap, DownForce };

  Verb verb = Verb::None;
  std::string action;
  // Each has one for all nodes, or one for each.
  std::vector<std::string> instance_ids;
  std::vector<std::string> instance_types;
  std::vector<std::string> addresses;
  std::vector<std::string> host_names;

  bool is_empty() const;
};
// Whether the setting is one of them.
Result<bool> read_power_setting(const Setting& setting, PowerChange& change);
Result<> check_power_change(const State& state, const PowerChange& change, const std::vector<NodeIndex>& nodes);
// `position` is the node's among `nodes`. The caller saves it.
void apply_power_change(State& state, const Actor& actor, Node& node, const PowerChange& change, std::size_t position);
// State=RESUME ends the wait for SuspendTimeout, and calls off a request to power down.
bool has_power_to_resume(const State& state, const Node& node);
void resume_power(State& state, Node& node);
Result<> update_exclusions(State& state, const Actor& actor, const UpdateNodes& update);

}  // namespace sluice::core
