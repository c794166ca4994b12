// A job's burst buffer, as its record has it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

enum class BufferState : std::uint8_t {
  Pending,
  StagingIn,
  StagedIn,
  PreRun,
  Running,
  PostRun,
  StagingOut,
  Teardown,
  TeardownFail,
  Complete,
};

struct JobBuffer {
  BufferState state = BufferState::Pending;
  std::vector<std::string> variables;  // From slurm_bb_paths, for the job's environment.
  std::uint32_t attempt = 0;           // That it serves.
  std::string pool;
  std::uint64_t size = 0;
  Instant created = 0;
  bool hurry = false;  // Its files are not to be staged out.
  // Why the script last failed. While staging in or out, the buffer then stays as it is, for a person to look at.
  std::string failure;
  std::uint32_t teardowns = 0;  // That have failed.
};

struct BufferPool {
  std::string name;
  std::uint64_t granularity = 1;
  std::uint64_t size = 0;
  std::uint64_t used = 0;
};

}  // namespace sluice
