// What the controller knows of why a job waits: sluice why.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

struct DemandCount {
  std::string options;  // "--mem=64G"
  std::uint32_t ruled_out = 0;
};

// Of the nodes of one partition that meet all of a job's demands. The rest of them are busy.
struct NodeCensus {
  std::uint32_t suitable = 0;
  std::uint32_t unavailable = 0;
  std::uint32_t free = 0;
  std::uint32_t kept = 0;  // With room now, but reserved or promised before the job would end.
  bool cut_short = false;  // Then `free` and `kept` are lower bounds.
};

struct PartitionOutlook {
  std::string name;
  Reason obstacle = Reason::None;  // Why the job may not wait for room here.
  std::uint32_t nodes = 0;
  Seconds max_time = 0;
  std::uint32_t min_nodes = 0;
  std::uint32_t max_nodes = 0;
  std::vector<DemandCount> demands;
  NodeCensus census;
  std::uint64_t ahead = 0;  // Jobs and array tasks.
  bool more_ahead = false;  // Than were counted.
  std::vector<std::string> first_ahead;
};

struct SoonerStart {
  std::string change;  // "--time=30:00", "no --exclusive"
  Instant time = 0;
};

// A limit of an association or a QOS that holds a job back.
struct LimitOutlook {
  std::string partition;
  std::string key;     // As sacctmgr names it: "GrpTRES=cpu".
  std::string holder;  // "account phys", "QOS long"
  std::string scope;   // Whose jobs it counts: "user alice". Empty if it limits each job alone.
  std::string unit;    // "CPUs"
  std::string limit;
  std::string used;
  std::string needed;
  bool is_minimum = false;
  bool can_pass = false;  // Without a change to the job or the limit.
};

struct Explanation {
  JobView job;  // Of several records, one that waits if any does.
  Instant now = 0;
  std::vector<PartitionOutlook> partitions;
  std::vector<SoonerStart> sooner;
  std::vector<LimitOutlook> limits;
  std::string namesake;  // The job that a singleton waits for.
  // Of the job's array.
  std::uint32_t tasks_waiting = 0;
  std::uint32_t tasks_running = 0;
};

}  // namespace sluice
