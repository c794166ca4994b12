// How many jobs there are, and what they hold. It follows each change, so that no question has to walk the queue.
#pragma once

#include <absl/container/btree_map.h>

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "core/recent_values.h"
#include "wire/figures.h"
#include "wire/notices.h"

namespace sluice::core {

using CohortPtr = std::shared_ptr<const wire::Cohort>;

class Census {
 public:
  struct PartitionCount {
    wire::JobSums sums;
    std::size_t uses = 0;
  };
  using Partitions = std::map<std::string, PartitionCount, std::less<>>;

  // A deep queue can have a cohort for every third job. So cohorts share their names, and one whose jobs all wait is
  // 48 bytes.
  using SubmitterNames = std::tuple<UserId, std::string, std::string, std::string>;  // User, partitions, MCS label.
  struct SubmitterCount {
    Partitions::iterator partition;
    std::size_t uses = 0;
  };
  using Submitters = std::map<SubmitterNames, SubmitterCount, std::less<>>;
  using Accounts = std::map<std::string, std::size_t, std::less<>>;
  using Key = std::pair<Submitters::value_type*, Accounts::value_type*>;
  struct CohortCount {
    struct More {
      wire::JobSums sums;  // Of the jobs that do not show as pending.
      CohortPtr names;     // Once the event stream has asked.
    };
    std::uint32_t records = 0;
    std::uint32_t pending = 0;
    std::uint32_t held = 0;
    std::uint64_t pending_cpus = 0;
    std::unique_ptr<More> more;

    wire::JobSums sums() const;
  };
  using Cohorts = absl::btree_map<Key, CohortCount>;

  Census() = default;
  Census(const Census&) = delete;

  void note(const JobRecord& job, bool present);
  const CohortPtr& cohort_of(const JobRecord& job);
  static wire::Cohort names_of(const Key& key);

  const wire::JobSums& all() const { return all_; }
  // One of each may have no job left.
  const Partitions& partitions() const { return partitions_; }
  const Cohorts& cohorts() const { return cohorts_; }

 private:
  Cohorts::value_type& find(const JobRecord& job);
  void drop_last();

  wire::JobSums all_;
  Partitions partitions_;
  Submitters submitters_;
  Accounts accounts_;
  Cohorts cohorts_;
  RecentValues<wire::Cohort> recent_names_;  // Events outlive a cohort, which may come and go with each job.
  // A change takes a job out and puts it back, so its cohort is found here, and dropped only when another is wanted.
  Cohorts::value_type* last_ = nullptr;
};

}  // namespace sluice::core
