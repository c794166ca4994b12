// The fields of sacct.
#pragma once

#include <span>

#include "render/field.h"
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
};

Catalogue accounting_fields();  // Over AccountingRow.

// The CPUs or the nodes that it was given.
std::int64_t held_count(const JobRow& row, TresType type);
bool is_job_flag(std::string_view name);
bool has_job_flag(const JobRow& row, std::string_view name);
// Why the job last could not run, where that is more than having to wait its turn; else "None".
std::string blocking_reason(const JobRow& row);

}  // namespace sluice::render
