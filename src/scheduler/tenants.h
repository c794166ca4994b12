// The started jobs as possible victims: whether, from when and in which order they give way.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/job.h"
#include "scheduler/ledger.h"

namespace sluice::accounting {
class Directory;
}

namespace sluice::scheduler {

struct Tenant {
  JobKey key = JobKey::None;
  std::vector<Position> nodes;
  Yield yield;  // As the ledger reads it. A heterogeneous job's components all have their strictest terms.
  Yield own;
  JobId het_leader = 0;
  std::int64_t cpus = 0;
  Instant start = 0;
  bool paused = false;
  bool doomed = false;  // It is ending, or has been told to.

  // Taking its room harms nobody further.
  bool is_free_to_take() const { return doomed || (paused && yield.only_cpus); }
};

class Tenants {
 public:
  Tenants(const ClusterConfig& config, const accounting::Directory* directory)
      : config_(config), directory_(directory), order_(Order{config.preemption.youngest_first}) {}

  // Adds the job or takes its new state. The Tenant stays where it is until remove().
  Tenant& update(const JobRecord& job);
  void doom(JobKey key);
  void remove(JobKey key);
  const Tenant& at(JobKey key) const { return tenants_.at(key); }

  // Those that are free to take, the largest first; then by level, and the smallest or youngest first.
  struct Order {
    bool youngest_first = false;
    bool operator()(const Tenant* a, const Tenant* b) const;
  };
  // Of all that ever give way.
  const std::set<const Tenant*, Order>& in_order() const { return order_; }
  const std::map<std::uint32_t, std::size_t>& count_by_level() const { return levels_; }

  // Exempt times.
  Instant next_exposure() const { return exposures_.empty() ? kForever : exposures_.begin()->first; }
  const Tenant* take_exposed(Instant now);

 private:
  void list(Tenant& tenant);
  void unlist(const Tenant& tenant);
  void align_components(JobId leader);

  const ClusterConfig& config_;
  const accounting::Directory* directory_;
  std::unordered_map<JobKey, Tenant> tenants_;
  std::set<std::pair<JobId, JobKey>> components_;
  std::set<const Tenant*, Order> order_;
  std::map<std::uint32_t, std::size_t> levels_;
  std::set<std::pair<Instant, JobKey>> exposures_;
};

}  // namespace sluice::scheduler
