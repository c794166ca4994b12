// The facts that sacct derives from a job or a step, for its columns and its JSON alike.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "render/job_row.h"

namespace sluice::render {

struct Period {
  Instant since = 0;
  Instant until = kForever;
};

// A job's line, or that of one of its steps.
struct AccountingRow {
  const JobRow& job;
  std::span<const StepRecord> steps;  // All of the job's, unless only allocations were asked for.
  const StepRecord* step = nullptr;
  Period clip;  // sacct --truncate: times outside it are moved to its edge.

  // Both are clipped, and 0 if they are yet to come.
  Instant start() const;
  Instant end() const;
  Seconds elapsed() const;
  Seconds suspended() const;
  // A step's own, or the sum of a job's steps.
  std::uint64_t total(std::uint64_t Usage::* figure) const;
  std::uint64_t joules() const { return step != nullptr ? step->usage.joules : job.job.joules; }
  // Of its generic resources, a step shows those that are tracked for its job.
  TresList held_tres() const;
  std::string_view node_list() const;
};

// From when it could have started until it did, or ended without starting.
Seconds planned(const JobRow& row);
// Else it has that of its partition, once one is chosen.
inline bool has_time_limit(const JobRow& row) { return row.started() || row.spec.time_limit != 0; }
inline const std::string& system_comment(const JobRow& row) {
  return row.job.system_comment.empty() ? row.job.failure : row.job.system_comment;
}
std::string job_flags(const JobRow& row);  // "SchedMain,StartReceived"
// The CPUs or the nodes that it was given.
std::int64_t held_count(const JobRow& row, TresType type);
bool is_job_flag(std::string_view name);
bool has_job_flag(const JobRow& row, std::string_view name);
// Why the job last could not run, where that is more than having to wait its turn; else "None".
std::string blocking_reason(const JobRow& row);

}  // namespace sluice::render
