#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/job.h"

namespace sluice::core {

// Records that have left the queue, read back from history for a request that names them. Cheap to copy.
class Recalled {
 public:
  Recalled() = default;
  Recalled(const std::vector<JobPtr>& jobs);

  std::vector<JobPtr> named(const JobRef& ref) const;

 private:
  // By each id that names the record, and by its task index if it has exactly one.
  std::shared_ptr<std::multimap<std::pair<JobId, std::uint32_t>, JobPtr>> index_;
};

}  // namespace sluice::core
