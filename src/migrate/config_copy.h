// A copy of Slurm's configuration, with which Sluice can run beside Slurm.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"

namespace sluice::migrate {

// The files beside `config_path`, and those beneath it that they include. A file that `folder` has already is kept.
// Returns what it did, in sentences.
Result<std::vector<std::string>> copy_config(const std::string& config_path, const std::string& folder);

// Fails if both would keep their state, spool or logs in one place.
Result<> check_apart(const DaemonSettings& slurms, const DaemonSettings& ours);

}  // namespace sluice::migrate
