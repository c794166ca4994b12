// How many jobs there are, and what they hold. It follows each change, so that no question has to walk the queue.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

#include "wire/figures.h"
#include "wire/notices.h"

namespace sluice::core {

using CohortPtr = std::shared_ptr<const wire::Cohort>;

class Census {
  struct ByNames {
    using is_transparent = void;
    using Names = std::tuple<UserId, std::string_view, std::string_view, std::string_view, std::string_view>;
    static Names names(const JobRecord& job);
    static Names names(const CohortPtr& cohort);
    bool operator()(const auto& a, const auto& b) const { return names(a) < names(b); }
  };

 public:
  struct PartitionCount {
    wire::JobSums sums;
    std::size_t cohorts = 0;
  };
  using Partitions = std::map<std::string, PartitionCount, std::less<>>;
  struct CohortCount {
    wire::JobSums sums;
    std::size_t records = 0;
    Partitions::iterator partition;
  };
  using Cohorts = std::map<CohortPtr, CohortCount, ByNames>;

  Census() = default;
  Census(const Census&) = delete;

  void note(const JobRecord& job, bool present);
  const CohortPtr& cohort_of(const JobRecord& job) { return find(job)->first; }

  const wire::JobSums& all() const { return all_; }
  // One of each may have no job left.
  const Partitions& partitions() const { return partitions_; }
  const Cohorts& cohorts() const { return cohorts_; }

 private:
  Cohorts::iterator find(const JobRecord& job);

  wire::JobSums all_;
  Partitions partitions_;
  Cohorts cohorts_;
  // A change takes a job out and puts it back, so its cohort is found here, and dropped only when another is wanted.
  Cohorts::iterator last_ = cohorts_.end();
};

}  // namespace sluice::core
