// The generic resources that one node of a job has left for a step.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/gres_request.h"
#include "model/job.h"

namespace sluice::steps {

struct GresNeeds {
  std::vector<GresAsk> asks;
  // Names of which the step asked nothing, so that it takes all that the job has.
  std::vector<std::string> all_of;
  std::uint32_t cpus_per_gpu = 0;
  Megabytes memory_per_gpu = 0;
};

// A step gets all of what its job asked for, unless it gives amounts of its own. Fails if those exceed the job's.
Result<GresNeeds> gres_needs_of(const Resources& step, const JobRecord& job);

class GresRoom {
 public:
  GresRoom(std::span<const Gres> all, const GresNeeds& needs);

  void mark_held(std::span<const Gres> held);
  // `pooled` has an amount for each of the asks; only those of pooled ones count, and without it they take one each.
  std::optional<std::vector<Gres>> take(std::uint32_t tasks, std::span<const std::uint64_t> pooled = {}) const;
  std::uint64_t free_for(const GresAsk& ask) const;

 private:
  std::span<const Gres> all_;
  const GresNeeds* needs_;
  std::vector<std::uint64_t> free_;
};

}  // namespace sluice::steps
