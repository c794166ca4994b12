// A Scheduler with the least of a core around it, and short ways to write clusters and jobs.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scheduler/scheduler.h"

namespace sluice::scheduler {

constexpr Instant kMorning = 1'800'000'000;
constexpr Seconds kMinute = 60;

// So many nodes that are alike. All of a cluster's are numbered through: n1, n2, ...
struct Nodes {
  std::uint32_t count = 1;
  std::uint32_t cores = 1;  // Of each socket.
  std::uint32_t sockets = 1;
  std::uint32_t threads = 1;
  Megabytes memory = 1000;
  std::uint32_t weight = 1;
  std::string features;
};

// With one partition of all nodes, "main".
ClusterConfig cluster(const std::vector<Nodes>& groups);
PartitionConfig& add_partition(ClusterConfig& config, std::string name, std::string_view nodes);

struct Ask {
  Resources resources;
  Seconds limit = kForever;
  Seconds time_min = 0;
  std::string partitions = "main";
  std::uint32_t priority = 1;
  UserId user = 0;
  std::uint32_t copies = 1;
};

// From sbatch's long options, such as "nodes=2 ntasks=3 exclusive time=10".
Ask ask(std::string_view options);

class Site {
 public:
  explicit Site(ClusterConfig config);

  Choice choice(const Ask& ask, std::string_view partition = "main") const;
  Candidate candidate(const std::vector<Ask>& components);

  // These three then start all that can start.
  JobKey submit(const std::vector<Ask>& components);
  JobKey submit(std::string_view options) { return submit(std::vector{ask(options)}); }
  void end(JobKey key);
  // Returns the keys of the candidates that it started.
  std::vector<JobKey> run();

  JobKey enqueue(const std::vector<Ask>& components);
  void remove(JobKey key);

  // Its node list, or the name of its reason in brackets.
  std::string where(JobKey key);
  // Submits a job, ends it again, and says what it got: "n[1-2] cpus=4,2 tasks=4,2", or the refusal.
  std::string size(std::string_view options);
  // The same for where().
  std::string place(std::string_view options);
  // The same, for the shares.
  std::vector<NodeShare> shares(std::string_view options);

  std::shared_ptr<const ClusterConfig> config;
  Scheduler scheduler;
  Instant now = kMorning;
  std::map<JobKey, JobRecord> running;

 private:
  JobKey new_key() { return JobKey{++last_key_}; }

  std::map<JobKey, std::vector<Ask>> waiting_;
  std::uint64_t last_key_ = 0;
};

}  // namespace sluice::scheduler
