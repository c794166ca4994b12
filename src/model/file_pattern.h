#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/job.h"

namespace sluice {

// Which process a file is for. The defaults are those of a batch script.
struct PatternPlace {
  StepId step = kBatchStep;
  std::string_view node;  // If empty, the job's batch node; %N is left as it is while there is none.
  std::uint32_t node_index = 0;
  std::uint32_t task = 0;
};

// Replaces %j, %A, %3a, %x and the like, and makes the path absolute beneath `work_dir`.
std::string expand_file_pattern(std::string_view pattern, std::string_view work_dir, const JobRecord& job,
                                const PatternPlace& place = {});

// A batch script's streams, with the defaults applied.
std::string_view input_pattern(const JobRecord& job);
std::string_view output_pattern(const JobRecord& job);
std::string input_path(const JobRecord& job);
std::string output_path(const JobRecord& job);
std::string error_path(const JobRecord& job);

}  // namespace sluice
