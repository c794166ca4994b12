// Who holds and who awaits space in the burst buffers' pools. All of it is worked out from the jobs' records.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/state.h"
#include "model/burst_buffer.h"

namespace sluice::core {

struct BufferBook {
  struct Holding {
    std::string pool;
    std::uint64_t size = 0;
    bool staging = false;
    JobId array = 0;            // While it is a task that has yet to start.
    std::uint64_t running = 0;  // The serial of the order that is under way.
    bool keeps_nodes = false;
  };
  using Turn = std::pair<std::int64_t, JobKey>;  // By falling priority.

  std::optional<std::vector<BufferPool>> pools;
  bool asked_for_pools = false;
  std::map<JobKey, Holding> held;
  std::map<std::string, std::uint64_t> used;
  std::map<JobId, std::uint32_t> staged_tasks;
  std::size_t staging = 0;
  std::map<std::string, std::set<Turn>> lines;  // By pool.
  std::map<JobKey, std::pair<std::string, Turn>> in_line;
  std::uint64_t orders = 0;

  const BufferPool* find_pool(std::string_view name) const;
};

BufferBook& buffer_book(State& state);
// Brings the book up to the job's record, and has those reviewed who may now get further.
void count_buffer(State& state, const JobRecord& job);
// Returns whether it is first.
bool join_line(State& state, const JobRecord& job, const std::string& pool);
void leave_line(State& state, JobKey job);
void wake_lines(State& state);

}  // namespace sluice::core
