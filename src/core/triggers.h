// strigger: programs that run when something happens to a node, a job or a controller.
#pragma once

#include <vector>

#include "core/programs.h"
#include "wire/hook_requests.h"

namespace sluice::core {

constexpr std::string_view kTriggerPrefix = "trigger/";
constexpr std::string_view kTriggerCountersPrefix = "trigger-counters/";

Result<> set_trigger(State& state, const Actor& actor, Trigger trigger);
Result<> clear_triggers(State& state, const Actor& actor, const wire::ClearTriggers& which);
std::vector<Trigger> list_triggers(const State& state, const Actor& actor);

// For an event that has no node or job.
void raise_triggers(State& state, TriggerEvent event);
// The node's state may have changed.
void watch_node(State& state, const Node& node);
// Before the job is taken from a node that has gone down.
void note_lost_node(State& state, JobKey job);
// No further attempt follows.
void note_job_finished(State& state, const JobRecord& job);
// This controller has begun to lead.
void note_leader(State& state, bool is_primary, bool primary_is_up);
// These cannot wait for a commit, so they are run without one. Once the store is back, note_store_resumed() follows.
std::vector<ProgramCall> store_failure_calls(const State& state);
void note_store_resumed(State& state);

// Runs those that are due. Call it at Hooks::trigger_time.
void review_triggers(State& state);
void resume_triggers(State& state);

}  // namespace sluice::core
