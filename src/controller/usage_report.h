// Works out the answer to one of sreport's questions, off the controller's thread.
#pragma once

#include <memory>
#include <vector>

#include "controller/history.h"
#include "core/privacy.h"
#include "model/usage_report.h"
#include "store/report_reader.h"

namespace sluice::controller {

// All that a report takes from the controller's memory.
struct UsageTask {
  UsageQuery query;
  core::Sight sight;
  std::shared_ptr<const ClusterConfig> config;
  Instant now = 0;
  accounting::ById<Association> associations;
  std::vector<JobHandle> pending;  // For the cluster's utilization.
  // For a filter by job or node, which only the jobs' records can answer.
  std::shared_ptr<HistoryScan> scan;
};

Result<UsagePage> make_report(UsageTask& task, store::ReportReader& reports, store::HistoryReader& history);

}  // namespace sluice::controller
