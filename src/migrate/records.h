#pragma once

#include <string>
#include <vector>

#include "base/ids.h"
#include "migrate/slurm.h"

namespace sluice::migrate {

// Writes Slurm's accounts, QOS and jobs since then into files that the importer reads, and returns their paths.
Result<std::vector<std::string>> export_records(const Slurm& slurm, Instant since, Instant now);

}  // namespace sluice::migrate
