// The lines of sacct and of sluice export.
#pragma once

#include <functional>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "documents/history_listing.h"
#include "render/accounting_fields.h"

namespace sluice::cli::sacct {

Result<documents::HistorySelection> read_selection(
    const Arguments& arguments, documents::HistoryRequest::Reach reach = documents::HistoryRequest::Reach::Today);

// Fails if the filter names an unknown user or QOS. Only for an empty answer: history may hold names that are gone.
Result<> check_names(Client& client, const JobFilter& filter);

// Visits each line as it comes.
Result<> list_rows(Client& client, const documents::HistorySelection& selection, render::Context& context,
                   const std::function<void(const render::AccountingRow&)>& visit);

}  // namespace sluice::cli::sacct
