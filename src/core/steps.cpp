#include "core/steps.h"

#include "core/attempts.h"
#include "model/history_edit.h"

namespace sluice::core {
namespace {

// Where the site records no steps, one is stored only while it runs.
void save_step(State& state, StepRecord step) {
  if (is_over(step.state) && !state.config->accounting.record_steps) {
    state.batch.history_edits.push_back(
        std::make_shared<const HistoryEdit>(HistoryEdit{.purged_steps = {{step.attempt, step.id}}}));
  } else {
    state.batch.steps.push_back(std::move(step));
  }
}

}  // namespace

std::string step_manager(State& state, const JobRecord& job) {
  const auto& leader = **state.jobs.components(state.jobs.at(job.key)).front();
  return leader.allocation.shares.empty() ? "" : batch_node(leader);
}

void record_steps(State& state, const Node& reporter, std::span<const StepRecord> steps) {
  for (const auto& step : steps) {
    Job* job = state.jobs.find(step.attempt);
    if (job == nullptr || step_manager(state, **job) != reporter.record.name) continue;
    if (!is_over(step.state)) {
      if (is_finished(**job)) continue;
      state.running_steps[step.attempt.job][step.id] = step;
    } else if (const auto running = state.running_steps.find(step.attempt.job); running != state.running_steps.end()) {
      running->second.erase(step.id);
    }
    save_step(state, step);
    if (shell_status(step.exit) > shell_status((*job)->derived_exit)) {
      state.jobs.change(*job, [&](JobRecord& record) { record.derived_exit = step.exit; });
    }
  }
}

void close_steps(State& state, const JobRecord& job) {
  const auto running = state.running_steps.extract(job.key);
  if (running.empty()) return;
  for (auto& [id, step] : running.mapped()) {
    step.state = job.reason == Reason::NodeDown ? JobState::NodeFail : JobState::Cancelled;
    step.end_time = state.now;
    save_step(state, std::move(step));
  }
}

}  // namespace sluice::core
