// squeue's lines for jobs: arrays folded or spread out, and sorted.
#pragma once

#include <functional>
#include <vector>

#include "render/job_row.h"
#include "render/layout.h"
#include "render/sort.h"

namespace sluice::render {

// Joins an array's pending records that differ in nothing that matters to a listing, such as after a hold and release.
void fold_pending_tasks(std::vector<JobView>& jobs);

// Visits the rows in order. With `each_task`, a record of many tasks is visited once for each, in its own place in the
// order, and memory stays that of the records.
void visit_sorted(std::vector<JobRow> rows, SortOrder order, bool each_task,
                  const std::function<void(const JobRow&)>& visit);

// The same order, for rows that need not be kept: each leaves only its line and its keys.
class JobSheet {
 public:
  JobSheet(const Layout& layout, SortOrder order);
  JobSheet(const JobSheet&) = delete;
  JobSheet& operator=(const JobSheet&) = delete;

  void add(const JobRow& row);
  void write(const std::function<void(std::string_view line)>& take) const;

 private:
  const Layout& layout_;
  SortOrder order_;
  SortTable table_{order_};
  std::vector<std::string> lines_;
  std::string scratch_;
};

}  // namespace sluice::render
