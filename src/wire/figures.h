// What the controller counts, for sdiag and for Prometheus. Durations are in microseconds.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/job.h"
#include "model/node.h"
#include "model/node_tally.h"
#include "wire/node_standing.h"

namespace sluice::wire {

struct FigureQuery {
  enum class Jobs : std::uint8_t { None, ByPartition, ByOwner };

  bool statistics = false;
  bool callers = false;  // Requests by user, among the statistics.
  Jobs jobs = Jobs::None;
  bool nodes = false;
  bool for_metrics = false;  // Then MetricsAuthUsers and MetricsParameters decide who sees what.
  bool reset = false;        // sdiag --reset. Answer: Done.
};

struct Histogram {
  std::vector<std::uint64_t> counts;  // Up to each bound, and beyond. Empty before the first value.
  std::uint64_t sum = 0;

  void add(std::span<const std::int64_t> bounds, std::int64_t value) {
    counts.resize(bounds.size() + 1);
    ++counts[std::ranges::lower_bound(bounds, value) - bounds.begin()];
    sum += value;
  }
};
constexpr std::array<std::int64_t, 12> kMicrosecondBounds{100,    250,    500,     1000,    2500,      5000,
                                                          10'000, 25'000, 100'000, 250'000, 1'000'000, 10'000'000};
constexpr std::array<std::int64_t, 10> kWaitBounds{1, 10, 60, 300, 900, 3600, 14'400, 43'200, 86'400, 604'800};

// Tasks of arrays count one each.
struct JobsByState {
  std::vector<std::uint64_t> counts;  // By JobState. Those beyond its end are 0.

  std::uint64_t operator[](JobState state) const {
    return static_cast<std::size_t>(state) < counts.size() ? counts[static_cast<std::size_t>(state)] : 0;
  }
  void add(JobState state, std::uint64_t amount) {
    counts.resize(std::max(counts.size(), static_cast<std::size_t>(state) + 1));
    counts[static_cast<std::size_t>(state)] += amount;
  }
};

struct JobFlow {
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t backfilled = 0;
  std::uint64_t backfilled_components = 0;
  JobsByState ended;
  std::uint64_t failed_launches = 0;  // Among those that ended as Failed.
  Histogram waits;                    // In seconds, by kWaitBounds.
};

// Something that is measured in each cycle.
struct Reading {
  std::uint64_t last = 0;
  std::uint64_t most = 0;
  std::uint64_t sum = 0;

  void add(std::uint64_t value) { *this = {value, std::max(most, value), sum + value}; }
};

// A cycle is a slice of the controller's work in which the scheduler looked at a job.
struct Cycles {
  std::uint64_t count = 0;
  std::uint64_t unfinished = 0;  // Those that left work for the next.
  Instant last_time = 0;
  Reading duration;
  Reading trials;
  Reading planned;
  Reading queued;
  Reading promises;
};

struct RequestTally {
  std::uint32_t id = 0;  // Of the kind, or the user.
  std::string name;      // Of the kind.
  std::uint64_t count = 0;
  std::uint64_t limited = 0;
  std::uint64_t duration = 0;  // On the controller's thread.
};

struct Period {
  Instant since = 0;
  JobFlow jobs;
  Cycles cycles;
  Cycles backfill_cycles;  // Those that also planned ahead, or let a job pass another.
  std::vector<RequestTally> kinds;
  std::vector<RequestTally> callers;
};

struct StoreFigures {
  bool writable = false;
  std::uint64_t failed_commits = 0;
  Histogram commits;  // By kMicrosecondBounds.
  std::uint64_t records = 0;
  std::uint64_t records_in_commit = 0;
  std::optional<std::uint64_t> bytes;
};

struct Statistics {
  Period since_start;
  Period since_reset;
  std::uint64_t pending_jobs = 0;
  std::uint64_t running_jobs = 0;
  Histogram cycle_durations;  // By kMicrosecondBounds.
  std::uint64_t waiting_orders = 0;
  std::uint64_t connections = 0;
  std::uint64_t notices = 0;
  std::uint64_t notice_readers = 0;
  StoreFigures store;
  std::uint64_t threads = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t cpu_time = 0;
  std::uint64_t clock_latency = 0;  // Of 1,000 readings.
};

struct JobSums {
  JobsByState states;  // As squeue shows them.
  std::uint64_t held = 0;
  std::uint64_t pending_cpus = 0;
  // Of those that run.
  std::uint64_t cpus = 0;
  Megabytes memory = 0;
  std::uint64_t nodes = 0;
  std::uint64_t gpus = 0;

  void add(const JobSums& more) {
    for (std::size_t state = 0; state < more.states.counts.size(); ++state) {
      states.add(static_cast<JobState>(state), more.states.counts[state]);
    }
    held += more.held;
    pending_cpus += more.pending_cpus;
    cpus += more.cpus;
    memory += more.memory;
    nodes += more.nodes;
    gpus += more.gpus;
  }
};

// Several may have the same names. They add up.
struct JobCount {
  std::string partitions;  // A pending job may have a list.
  std::string user;
  std::string account;
  JobSums sums;
};

struct PartitionNodes {
  std::string name;
  PartitionState state = PartitionState::Up;
  std::vector<NodeIndex> nodes;
};

struct NodeFigures {
  NodeIndex index = 0;
  NodeStanding standing;
  std::uint32_t cpus = 0;
  Megabytes memory = 0;
  Megabytes effective_memory = 0;
  Megabytes allocated_memory = 0;
  NodeHealth health;
  std::optional<std::shared_ptr<const NodeTally>> tally;
};

// The first page has the members up to `partitions`.
struct Figures {
  Instant time = 0;
  std::optional<Statistics> statistics;
  std::vector<PartitionNodes> partitions;
  std::vector<JobCount> jobs;
  std::vector<NodeFigures> nodes;
};

}  // namespace sluice::wire
