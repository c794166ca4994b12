// Reading a configuration so that it can be read again elsewhere, with the same outcome.
#pragma once

#include <functional>
#include <string>

#include "config/config.h"
#include "config/files.h"

namespace sluice::config {

// Reads further files, once slurm.conf and its siblings have been.
using ReadMore = std::function<void(const ClusterConfig&, Reader&, Report&)>;

Loaded load(const std::string& path, Files& files, const ReadMore& more = nullptr);
// A "file:line: message" line for each error and unenforced policy.
Result<> check_for_daemon(const Loaded& loaded);

// Has the files keep each prolog and epilog that is named by a relative path, and all that is beside one in a
// subfolder. Returns why any cannot travel.
std::vector<std::string> gather_scripts(const ClusterConfig& config, Files& files);
// Points the configuration at the copies of those, which are to be put in `folder`.
void relocate_scripts(ClusterConfig& config, const Files& files, const std::string& folder);

}  // namespace sluice::config
