// The JSON of a job and of its steps, as accounting has them.
#pragma once

#include <map>
#include <string>

#include "documents/history_selection.h"
#include "documents/tres_list.h"

namespace sluice::documents {

// What the rows of a listing share.
struct PastJobs {
  const HistorySelection& selection;
  TresRows tres;
  std::map<JobId, std::string> scripts;  // An array has one.
};

struct PastRow : render::AccountingRow {
  const PastJobs& all;
};

const render::Object<PastRow>& past_job_schema();

}  // namespace sluice::documents
