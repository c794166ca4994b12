// What a job's record shows of its burst buffer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
};

}  // namespace sluice
