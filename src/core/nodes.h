// A node's life: registering, reporting, falling silent and going down.
#pragma once

#include "core/state.h"

namespace sluice::core {

struct Registration {
  std::string incarnation;
  std::string release;
  Hardware hardware;
  NodeHealth health;
  Instant start_time = 0;
  std::vector<AttemptId> attempts;
  std::string address;
  std::uint16_t peer_port = 0;
};

// Orders again all that the node may have missed.
void register_node(State& state, Node& node, const Registration& registration);
// After its definition may have changed.
void recheck_hardware(State& state, Node& node);
void node_disconnected(State& state, Node& node);
// The controller has stood still or its clock has leapt, so the nodes' silence says nothing about them.
void excuse_silence(State& state);
void node_heartbeat(State& state, Node& node, NodeHealth health);
void node_reports(State& state, Node& node, const AttemptEnded& ended);
void node_reports(State& state, Node& node, const StepsChanged& changed);
// A node vouches only for users with a job on it. Returns the group of such a job: `wanted`, if any has that.
std::optional<GroupId> group_of_work(State& state, const Node& node, UserId user, GroupId wanted);

// Acts on any time that has come, and tells the scheduler whether the node can take work.
void review_node(State& state, Node& node);
// After a change to node.record.
void save_node(State& state, Node& node);
void set_reason(State& state, Node& node, std::string reason, const Owner& by);
// At once, as if it had been silent for too long, but only an administrator returns it.
void shut_out(State& state, Node& node, std::string reason, const Owner& by);
// Fails, requeues or shrinks its jobs.
void evict_jobs(State& state, Node& node);
void return_to_service(State& state, Node& node);
// The node must stop an attempt that is no longer counted as there.
void supersede(State& state, Node& node, AttemptId attempt, EndCause cause);

}  // namespace sluice::core
