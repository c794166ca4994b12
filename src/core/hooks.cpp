#include "core/hooks.h"

#include "core/cron.h"
#include "core/gates.h"
#include "core/job_hooks.h"
#include "core/mail.h"
#include "core/programs.h"
#include "core/triggers.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

// The records that are named `prefix` and a number.
template <class Key, class Record>
Result<> restore_all(const std::vector<NamedRecord>& stored, std::string_view prefix, std::map<Key, Record>& records) {
  for (const auto& [name, bytes] : stored) {
    if (!name.starts_with(prefix)) continue;
    const auto number = parse_number<std::uint64_t>(std::string_view(name).substr(prefix.size()));
    auto record = number ? wire::decode<Record>(bytes) : fail(ErrorCode::Malformed, name);
    if (!record) return fail(record.error());
    records[static_cast<Key>(number.value_or(0))] = std::move(*record);
  }
  return {};
}

}  // namespace

Result<> restore_hooks(State& state, const std::vector<NamedRecord>& stored) {
  SLUICE_TRY(restore_programs(state, stored));
  Hooks& hooks = *state.hooks;
  std::map<int, wire::TriggerCounters> counters;
  SLUICE_TRY(restore_all(stored, kTriggerCountersPrefix, counters));
  hooks.trigger_counters = counters[0];
  SLUICE_TRY(restore_all(stored, kTriggerPrefix, hooks.triggers));
  SLUICE_TRY(restore_all(stored, kCrontabPrefix, hooks.crontabs));
  SLUICE_TRY(restore_all(stored, kArraySummaryPrefix, hooks.arrays));
  resume_triggers(state);
  std::vector<JobKey> configuring;
  for (const auto& [key, job] : state.jobs.all()) {
    // One that was suspended while it waited shows as that.
    const JobState shown = job.summary.shown_state;
    if (shown == JobState::Configuring || shown == JobState::Suspended) configuring.push_back(key);
  }
  for (const JobKey key : configuring) {
    Job& job = state.jobs.at(key);
    if (is_closed(*job, Gate::Prolog) && !start_controller_prolog(state, *job)) open_gate(state, job, Gate::Prolog);
  }
  return {};
}

}  // namespace sluice::core
