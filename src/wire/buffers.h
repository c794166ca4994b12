// The contents of the answer to ShowBuffers.
#pragma once

#include <string>

namespace sluice::wire {

struct Buffers {
  std::string status;  // From slurm_bb_get_status.
};

}  // namespace sluice::wire
