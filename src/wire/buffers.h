// The contents of the answer to ShowBuffers.
#pragma once

#include <string>
#include <vector>

#include "model/burst_buffer.h"
#include "model/job.h"

namespace sluice::wire {

struct HeldBuffer {
  std::string job;  // As users write it.
  Owner owner;
  JobBuffer buffer;
};

struct Buffers {
  std::string status;  // From slurm_bb_get_status.
  bool configured = false;
  std::vector<BufferPool> pools;
  std::vector<std::string> settings;  // Lines.
  std::vector<HeldBuffer> held;
};

}  // namespace sluice::wire
