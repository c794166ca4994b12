// A job as squeue, scontrol and sacct show it: the facts that they derive from its record.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"
#include "model/step.h"
#include "render/sizes.h"

namespace sluice::render {

// What all rows of a listing share.
struct Context {
  Instant now = 0;
  std::string cluster;
  Units units;
  std::size_t max_task_list = 0;  // SLURM_BITSTR_LEN; 0 shows every index.
  bool expand_patterns = false;
};

enum class Stream { Input, Output, Error };

struct JobRow {
  JobRow(const JobView& view, const Context& context);

  const JobView& view;
  const JobRecord& job;
  const JobSpec& spec;
  const Resources& asked;
  const Context& context;
  std::optional<std::uint32_t> task;  // Set if the row stands for one task of an array.
  std::string_view partition;

  std::string id() const;  // "12", "12_3", "12_[4-8%2]" or "12+1"
  // Orders ids as people do: by array or heterogeneous job, then by index.
  std::int64_t id_rank() const;
  JobId base_id() const { return job.array ? job.array->id : job.id; }
  std::string task_list() const;  // "3" or "4-8%2"; empty outside arrays.
  std::uint32_t first_task() const;
  std::string het_id_set() const;

  // Whether the attempt shown has had nodes.
  bool started() const { return job.state != JobState::Pending && !job.allocation.shares.empty(); }
  std::string reason() const;
  // In the row's partition, where the view has that.
  std::uint32_t priority() const;
  // While the job is completing, only what it still holds. Before it starts, what it asks for.
  std::string node_list() const;
  std::uint32_t node_count() const;
  std::uint32_t cpu_count() const;
  std::uint32_t task_count() const;
  std::string_view batch_host() const;
  std::uint32_t min_cpus_per_node() const;
  Megabytes min_memory() const { return job.memory_per_cpu.value_or(job.memory_per_node.value_or(0)); }
  TresList requested_tres() const;
  TresList allocated_tres() const;

  // Actual or expected; 0 if unknown.
  Instant start_time() const;
  Instant end_time() const;
  // The scheduler keeps no time for a job that it passes over, so this is its last change of state.
  Instant last_evaluated() const { return started() ? job.start_time : job.submit_time; }

  std::string_view qos() const { return spec.qos.empty() ? std::string_view("normal") : spec.qos; }
  bool may_requeue() const { return spec.requeue.value_or(true); }
  std::string_view oversubscribe() const { return asked.sharing == Sharing::Oversubscribe ? "YES" : "NO"; }
  std::string held_licenses() const { return to_string(job.allocation.licenses); }
  std::string_view exclusive() const;
  std::string shape() const;  // "2:*:1", the sockets, cores and threads asked for.
  std::string command() const;
  std::string cpus_per_tres() const;
  std::string memory_per_tres() const;
  // Empty unless it is a batch job. A pattern that the user gave is left as it is unless `expanded`.
  std::string stream_path(Stream stream, bool expanded) const;
};

struct StepRow {
  JobRow job;
  const StepRecord& step;

  std::string id() const { return job.id() + "." + step_name(step.id); }
  Seconds elapsed() const;
  Seconds time_limit() const { return step.time_limit == 0 ? kForever : step.time_limit; }
  TresList tres() const;
  std::string_view layout() const;  // "Block"
};

// The steps of one attempt, out of `steps` as sort_steps() leaves them.
std::span<const StepRecord> steps_of(const JobRecord& job, const std::vector<StepRecord>& steps);
// By attempt; within each, the batch step and the other special ones come first.
void sort_steps(std::vector<StepRecord>& steps);
// Whether any of `refs` names the step, or its whole job. An empty list names all.
bool names_step(const std::vector<JobRef>& refs, const JobRecord& job, const StepRecord& step);

std::string format_exit(ExitStatus exit);  // "3:0"

// A star marks one that the job got by default.
inline std::string shown_wckey(const JobRecord& job) { return (job.has_default_wckey ? "*" : "") + job.spec->wckey; }

}  // namespace sluice::render
