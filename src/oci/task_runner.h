// Runs one task with the site's OCI runtime, and clears up after it. Both happen as the job's user.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace sluice::oci {

// For main(): the exit status, if the arguments are a supervisor's.
std::optional<int> run_container_tool(std::span<const std::string> arguments);

}  // namespace sluice::oci
