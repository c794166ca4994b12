// A job that has its nodes is CONFIGURING, and unknown to them, until each of its gates has opened. The gates are
// stored with the job; their owners take up their work again after a restart, and each sees to its own time-out.
#pragma once

#include <string>

#include "core/state.h"

namespace sluice::core {

enum class Gate : std::uint8_t {
  Launch,  // Closed while any other is, in any component of the job.
  Prolog,
  Power,
  Reboot,
  BurstBuffer,
};

constexpr std::uint8_t bit_of(Gate gate) { return static_cast<std::uint8_t>(1U << static_cast<unsigned>(gate)); }
inline bool is_closed(const JobRecord& job, Gate gate) {
  return is_active(job.state) && (job.gates & bit_of(gate)) != 0;
}

// Only from close_gates(), in gates.cpp.
void close_gate(State& state, Job& job, Gate gate);
// Does nothing unless it is closed. The last one launches the job, whose time then starts anew.
void open_gate(State& state, Job& job, Gate gate);

struct LaunchFailure {
  std::string why;
  JobState state = JobState::Failed;  // Of a batch job that may not be requeued. Any other kind is cancelled.
  bool forces_requeue = false;
  bool holds = false;
};
// Requeues an active job if it may be, and otherwise ends it.
void fail_launch(State& state, Job& job, const LaunchFailure& failure, const Node* already_clear = nullptr);

// For the components of a job that have just been given their nodes.
void launch_or_configure(State& state, const std::vector<Job*>& components);
void node_reports(State& state, Node& node, const AttemptPrepared& prepared);
// Before a share leaves the allocation.
void stop_awaiting_share(JobRecord& job, std::uint32_t share);

}  // namespace sluice::core
