// Reading slurm.conf and its siblings. It looks up no name and starts no program.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"
#include "model/commands.h"

namespace sluice::config {

enum class Severity { Note, Warning, Error };

struct Problem {
  std::string file;
  std::uint32_t line = 0;
  Severity severity = Severity::Error;
  std::string message;
  bool unenforced = false;  // A sound policy that this release does not enforce: a warning, but no daemon runs with it.
};

// "slurm.conf:12: error: ..."
std::string describe(const Problem& problem);
std::string_view severity_name(Severity severity);

struct Loaded {
  ClusterConfig config;
  std::vector<Problem> problems;
  std::string text;  // Of all files read, to tell whether they have changed.
};

Loaded load(const std::string& path);
// Fails, with a "file:line: message" line for each, on errors and on unenforced policy.
Result<Loaded> load_for_daemon(const std::string& path);

// scontrol create, update or delete. Changes nothing on failure. Whether a partition has jobs is the caller's concern.
Result<> edit_partition(ClusterConfig& config, const EditPartition& edit);

}  // namespace sluice::config
