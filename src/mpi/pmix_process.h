// How a supervisor and its PMIx server, the program sluice-pmix, are joined.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/file.h"

namespace sluice::mpi {

// It lies beside the running program.
constexpr std::string_view kPmixProgram = "sluice-pmix";
// The namespace of the servers, in which each has the rank of its node.
constexpr std::string_view kPmixServerName = "sluice-servers";
// Carries frames, each a piece of a Message. When it ends, the server removes its files and exits.
constexpr int kPmixControlFd = 3;
// Carries the connections of tasks, each in a parcel.
constexpr int kPmixDoorFd = 4;

struct PmixCommand {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<int> descriptors;  // It gets them from kPmixControlFd upwards.
};

Result<pid_t> start_pmix_program(PmixCommand command, const std::function<bool()>& become_user);

}  // namespace sluice::mpi
