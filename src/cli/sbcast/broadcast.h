// Copies a file to a job's nodes, as the input of a helper step whose tasks run `sluice receive-file`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/srun/job_link.h"
#include "model/job_options.h"
#include "model/plugins.h"

namespace sluice::cli {

struct LibraryChoice {
  std::optional<bool> send;
  std::optional<std::vector<std::string>> excluded;  // Folders.

  // Absolute paths with commas between, or NONE.
  Result<> exclude(std::string_view folders);
  Verdict choose_sending(const OptionValue& value);
  // The site decides what the user has not.
  Result<> complete(const BroadcastDefaults& site);
};

Result<BroadcastDefaults> site_broadcast();

struct Broadcast {
  std::string source;
  std::string destination;  // Absolute.
  std::optional<std::uint32_t> het_offset;
  std::string nodes;  // Empty: all.
  bool force = false;
  bool preserve = false;
  LibraryChoice libraries;
};

// With `signals`, one that asks the command to quit makes it fail. The error has a line for each node that failed.
Result<> broadcast(const Broadcast& request, const JobAddress& address, const SignalWatch* signals = nullptr);

// Where the libraries of a program go.
inline std::string library_folder(const std::string& destination) { return destination + "_libs"; }
// As a task would find it: by PATH unless it has a slash, and else in `work_dir`.
Result<std::string> find_program(const std::string& name, const std::string& work_dir);
// A value of --compress.
bool is_compression(std::string_view name);

}  // namespace sluice::cli
