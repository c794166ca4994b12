// Logs in the Standard Workload Format: comments after ";", and one job of 18 numbers to a line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice::sim {

constexpr std::size_t kMaxLineBytes = 1 << 16;

struct LoggedJob {
  Seconds submit_time = 0;  // From the log's beginning.
  Seconds run_time = 0;     // Cut to the limit.
  Seconds time_limit = 0;
  std::uint32_t size = 0;  // In processors.
  std::uint32_t user = 0;
};

struct Log {
  std::uint32_t processors = 0;  // MaxProcs; 0 if the log has none.
  std::vector<LoggedJob> jobs;   // By submission.
  std::uint64_t unusable = 0;    // Jobs without a positive run time or size.
};

// Plain or gzip. An error begins "PATH:LINE: " if it is that of a line.
Result<Log> read_swf(const std::string& path);

}  // namespace sluice::sim
