#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice {

enum class DependencyKind : std::uint8_t {
  After,
  AfterAny,
  AfterOk,
  AfterNotOk,
  AfterCorresponding,
  AfterBurstBuffer,
  Singleton,
};

struct Dependency {
  DependencyKind kind = DependencyKind::After;
  JobId job = 0;
  std::optional<std::uint32_t> task;
  Seconds delay = 0;  // after:JOB+MINUTES
  bool whole_array = false;
  bool failed = false;
  // What is left of the jobs that it names, once they have left the queue.
  bool saw_failure = false;
  Instant started_at = 0;
};

// The terms that a job still waits for. Each is dropped when it is met.
struct Dependencies {
  std::vector<Dependency> terms;
  bool any = false;  // Joined by "?".
};

Result<Dependencies> parse_dependencies(std::string_view text);
// "afterok:2(unfulfilled)?afterok:1(failed)"; empty if there are none.
std::string to_string(const Dependencies& dependencies);

}  // namespace sluice
