#include "core/hooks.h"

#include "core/programs.h"
#include "core/gates.h"
#include "core/job_hooks.h"

namespace sluice::core {

Result<> restore_hooks(State& state, const std::vector<NamedRecord>& stored) {
  SLUICE_TRY(restore_programs(state, stored));
  std::vector<JobKey> configuring;
  for (const auto& [key, job] : state.jobs.all()) {
    if (job.summary.shown_state == JobState::Configuring) configuring.push_back(key);
  }
  for (const JobKey key : configuring) {
    Job& job = state.jobs.at(key);
    if (is_closed(*job, Gate::Prolog) && !start_controller_prolog(state, *job)) open_gate(state, job, Gate::Prolog);
  }
  return {};
}

}  // namespace sluice::core
