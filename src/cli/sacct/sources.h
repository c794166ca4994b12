// The clusters whose history sacct and sluice export read.
#pragma once

#include <functional>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "documents/history_selection.h"

namespace sluice::cli::sacct {

// Calls `list` for each, as the working cluster. For one that does not answer, the client is the caller's own
// cluster's, and the selection asks for the records that it has been sent, if there are any.
Result<int> from_each_cluster(const Arguments& arguments, const documents::HistorySelection& selection,
                              const std::function<Result<int>(Client&, const documents::HistorySelection&)>& list);

}  // namespace sluice::cli::sacct
