#include "render/job_row.h"

#include <algorithm>

#include "base/file.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "model/file_pattern.h"
#include "model/hook_environment.h"
#include "model/job_tres.h"

namespace sluice::render {
namespace {

std::string shortened(std::string list, std::size_t most) {
  constexpr std::string_view kMore = "...";
  if (most == 0 || list.size() <= most) return list;
  list.resize(most - std::min(most, kMore.size()));
  return list.append(kMore);
}

template <class Visit>
void for_each_completing(const JobRecord& job, Visit visit) {
  job.completing.for_each([&](std::uint32_t share) {
    if (share < job.allocation.shares.size()) visit(job.allocation.shares[share]);
  });
}

std::string count_or_star(std::uint32_t count) { return count == 0 ? "*" : std::to_string(count); }

}  // namespace

JobRow::JobRow(const JobView& view, const Context& context)
    : view(view),
      job(*view.job),
      spec(*job.spec),
      asked(spec.resources),
      context(context),
      partition(started() ? job.allocation.partition : spec.partitions) {
  if (job.array && job.array->is_task && !job.array->tasks.empty()) task = job.array->tasks.front();
}

std::string JobRow::id() const {
  if (!job.array) return display_id(job);
  return task ? format("{}_{}", job.array->id, *task) : format("{}_[{}]", job.array->id, task_list());
}

std::int64_t JobRow::id_rank() const {
  constexpr std::int64_t kIndicesPerJob = std::int64_t{1} << 30;
  if (job.het) return job.het->leader * kIndicesPerJob + job.het->offset;
  return base_id() * kIndicesPerJob + first_task();
}

std::uint32_t JobRow::first_task() const {
  return task.value_or(job.array && !job.array->tasks.empty() ? job.array->tasks.front() : 0);
}

std::string JobRow::task_list() const {
  if (!job.array) return {};
  if (task) return std::to_string(*task);
  auto list = shortened(job.array->tasks.to_string(), context.max_task_list);
  return job.array->throttle == 0 ? list : format("{}%{}", list, job.array->throttle);
}

std::string JobRow::het_id_set() const {
  IndexSet ids;
  for (const JobId id : job.het->ids) {
    // Ids that have wrapped do not ascend.
    if (!ids.empty() && id <= ids.back()) return format("{}-{}", job.het->ids.front(), job.het->ids.back());
    ids.push_back(id);
  }
  return ids.to_string();
}

std::string JobRow::reason() const { return std::string(reason_name(view.reason)) + view.reason_detail; }

std::string JobRow::node_list() const {
  if (job.completing.empty()) return started() ? job.allocation.node_list : std::string();
  std::vector<std::string> names;
  for_each_completing(job, [&](const NodeShare& share) { names.push_back(share.node); });
  return fold_hostlist(names);
}

std::uint32_t JobRow::node_count() const {
  if (!job.completing.empty()) return job.completing.size();
  return started() ? job.allocation.shares.size() : requested_nodes(asked);
}

std::uint32_t JobRow::cpu_count() const {
  if (job.completing.empty()) return started() ? allocated_cpus(job.allocation) : requested_cpus(asked);
  std::uint32_t cpus = 0;
  for_each_completing(job, [&](const NodeShare& share) { cpus += share.cpus; });
  return cpus;
}

std::uint32_t JobRow::task_count() const {
  if (asked.tasks != 0 || !started()) return requested_tasks(asked);
  return std::max(asked.tasks_per_node, 1U) * job.allocation.shares.size();
}

std::string_view JobRow::batch_host() const {
  const auto& allocation = job.allocation;
  if (!started() || allocation.batch_share >= allocation.shares.size()) return {};
  return allocation.shares[allocation.batch_share].node;
}

std::uint32_t JobRow::min_cpus_per_node() const {
  const auto tasks = asked.overcommit ? 1U : std::max(asked.tasks_per_node, 1U);
  return std::max(asked.min_cpus_per_node, tasks * std::max(asked.cpus_per_task, 1U));
}

TresList JobRow::requested_tres() const { return tres_asked(job); }

TresList JobRow::allocated_tres() const { return tres_held(job); }

std::uint32_t JobRow::priority() const {
  const auto found = std::ranges::find(view.factors, partition, &PriorityFactors::partition);
  return found != view.factors.end() ? found->priority : job.priority;
}

Instant JobRow::start_time() const {
  if (job.state != JobState::Pending) return job.start_time;
  if (view.expected_start != 0) return view.expected_start;
  return spec.begin > context.now ? spec.begin : 0;
}

Instant JobRow::end_time() const {
  if (job.state != JobState::Pending) return job.end_time;
  return start_time() == 0 || job.time_limit >= kForever ? 0 : start_time() + job.time_limit;
}

std::string_view JobRow::exclusive() const { return exclusive_name(asked.sharing); }

std::string JobRow::shape() const {
  return format("{}:{}:{}", count_or_star(asked.sockets_per_node), count_or_star(asked.cores_per_socket),
                count_or_star(asked.threads_per_core));
}

std::string JobRow::command() const {
  return spec.command.empty() || spec.arguments.empty() ? spec.command : spec.command + " " + join(spec.arguments, " ");
}

std::string JobRow::cpus_per_tres() const {
  return asked.cpus_per_gpu == 0 ? std::string() : format("gres/gpu:{}", asked.cpus_per_gpu);
}

std::string JobRow::memory_per_tres() const {
  return asked.memory_per_gpu ? format("gres/gpu:{}", *asked.memory_per_gpu) : std::string();
}

std::string JobRow::stream_path(Stream stream, bool expanded) const {
  if (spec.kind != JobKind::Batch) return {};
  const bool shares_output = stream == Stream::Error && spec.error.empty();
  const auto& pattern = stream == Stream::Input                     ? spec.input
                        : stream == Stream::Output || shares_output ? spec.output
                                                                    : spec.error;
  if (!expanded && !pattern.empty()) return resolve_path(spec.work_dir, pattern);
  const auto path_of = stream == Stream::Input ? input_path : stream == Stream::Output ? output_path : error_path;
  if (!task || job.array->is_task) return path_of(job);
  auto one_task = job;
  one_task.array->tasks = IndexSet::of(*task);
  one_task.array->is_task = true;
  return path_of(one_task);
}

TresList StepRow::tres() const { return standard_list(step.cpus, step.memory, step.nodes); }

Seconds StepRow::elapsed() const {
  if (step.id == kBatchStep) return sluice::elapsed(job.job, job.context.now);
  return std::max<Seconds>((step.end_time != 0 ? step.end_time : job.context.now) - step.start_time, 0);
}

std::string_view StepRow::layout() const {
  for (const std::string_view name : {"Block", "Cyclic", "Plane", "Arbitrary"}) {
    if (istarts_with(step.distribution, name)) return name;
  }
  if (step.id >= kInteractiveStep) return "Unknown";
  return step.tasks > step.nodes ? "Block" : "Cyclic";
}

void sort_steps(std::vector<StepRecord>& steps) {
  std::ranges::sort(steps, {},
                    [](const auto& step) { return std::pair(step.attempt, static_cast<std::int32_t>(step.id)); });
}

std::span<const StepRecord> steps_of(const JobRecord& job, const std::vector<StepRecord>& steps) {
  return std::ranges::equal_range(steps, attempt_of(job), {}, &StepRecord::attempt);
}

bool names_step(const std::vector<JobRef>& refs, const JobRecord& job, const StepRecord& step) {
  return refs.empty() || std::ranges::any_of(refs, [&](const auto& ref) {
           return ref.step.value_or(step.id) == step.id && names(ref, job);
         });
}

std::string format_exit(ExitStatus exit) { return format("{}:{}", exit.code, exit.signal); }

}  // namespace sluice::render
