// The jobs that sacct, sluice export and REST list.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "documents/history_selection.h"
#include "wire/client.h"

namespace sluice::documents {

// `steps` are all of the job's, whichever of them the selection shows. A failure ends the listing.
using VisitJob = std::function<Result<>(const render::JobRow& job, std::span<const StepRecord> steps)>;

struct Listed {
  bool found = false;             // The controller had something, whether or not it passed.
  std::optional<AttemptId> rest;  // If the limit left jobs out: the HistoryRequest::after that lists them.
};

// Visits each job as it comes. It keeps the context's time at that of the answer, which may have waited for a restart.
// With a `limit`, jobs come in the order of their keys, and the attempts and tasks of one record count as one.
Result<Listed> list_history(wire::Client& client, const HistorySelection& selection, render::Context& context,
                            const VisitJob& visit, std::optional<std::uint64_t> limit = {});

}  // namespace sluice::documents
