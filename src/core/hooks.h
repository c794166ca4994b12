// What the core keeps for the site's programs, mail, triggers and crontabs.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/state.h"
#include "wire/hook_records.h"

namespace sluice::core {

struct Hooks {
  std::uint32_t programs_numbered = 0;                 // In this epoch.
  std::map<std::string, std::size_t> stored_programs;  // By label.
  std::string completion_lines;                        // Since the last batch.
  std::map<JobKey, wire::ArraySummary> arrays;         // By ArrayPart::first_key.
  std::map<UserId, wire::Crontab> crontabs;

  wire::TriggerCounters trigger_counters;
  std::map<std::uint32_t, Trigger> triggers;
  std::set<std::pair<JobKey, std::uint32_t>> triggers_by_job;
  std::map<std::uint32_t, std::vector<std::string>> trigger_nodes;  // Trigger::nodes, expanded and sorted.
  Instant trigger_time = kForever;                                  // When to look at them next.
  std::map<std::string, std::uint8_t> node_conditions;  // Of nodes that are out of service, as triggers last saw them.
};

// Once the jobs and nodes are back. Takes up whatever had not ended.
Result<> restore_hooks(State& state, const std::vector<NamedRecord>& stored);

}  // namespace sluice::core
