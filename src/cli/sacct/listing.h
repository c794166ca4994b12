// The lines of sacct and of sluice export.
#pragma once

#include <functional>

#include "cli/sacct/selection.h"

namespace sluice::cli::sacct {

using VisitRow = std::function<void(const render::AccountingRow&)>;

// Visits each line as it comes. It keeps the context's time at that of the answer, which may have waited for a restart.
Result<> list_rows(Client& client, const Selection& selection, render::Context& context, const VisitRow& visit);

}  // namespace sluice::cli::sacct
