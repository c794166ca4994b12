#include "importer/job_file.h"

#include <pwd.h>

#include <algorithm>
#include <iterator>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/job_tres.h"

namespace sluice::importer {
namespace {

// For a user whom neither the file nor this host can number. No process has it.
constexpr UserId kNoUser = kUnlimited - 1;

const JobRef& ref_of(const SacctLine& line) { return line.raw_id ? *line.raw_id : *line.shown_id; }

std::uint64_t amount(const TresList* list, TresType type, std::uint64_t fallback = 0) {
  return list == nullptr ? fallback : find_count(*list, type).value_or(fallback);
}

// Older releases give a job that never started its end as a start.
bool has_started(const SacctLine& line) {
  const bool has_nothing = line.allocated == nullptr && line.cpus.value_or(0) == 0;
  return line.start != 0 && !istarts_with(line.nodes, "None ") && !(has_nothing && line.start == line.end);
}

std::shared_ptr<JobSpec> spec_of(const SacctLine& line) {
  auto spec = std::make_shared<JobSpec>();
  spec->kind = JobKind::Srun;  // Until a batch step follows.
  spec->name = line.name;
  spec->partitions = line.partition;
  spec->account = to_lower(line.account);
  spec->qos = to_lower(line.qos);
  spec->wckey = line.wckey.substr(line.wckey.starts_with('*') ? 1 : 0);
  spec->comment = line.comment;
  spec->admin_comment = line.admin_comment;
  spec->extra = line.extra;
  spec->time_limit = line.time_limit;
  spec->work_dir = line.work_dir;
  spec->submit_line = line.submit_line;
  spec->input = line.input;
  spec->output = line.output;
  spec->error = line.error;
  auto& asked = spec->resources;
  asked.tasks = amount(line.requested, TresType::Cpu, line.requested_cpus.value_or(line.cpus.value_or(0)));
  asked.min_nodes = amount(line.requested, TresType::Node, line.requested_nodes.value_or(0));
  asked.constraint = line.constraints;
  asked.reservation = line.reservation;
  asked.mcs_label = line.mcs_label;
  return spec;
}

void set_family(JobRecord& job, const SacctLine& line) {
  if (!line.shown_id) return;
  const auto& shown = *line.shown_id;
  if (!shown.tasks.empty()) {
    job.array = ArrayPart{shown.id, shown.tasks, shown.tasks.single(), line.throttle};
  } else if (shown.het_offset) {
    job.het = HetPart{shown.id, *shown.het_offset};
  }
}

// sacct tells only the sums, so each node gets an even part.
Result<> allocate(JobRecord& job, const SacctLine& line) {
  auto names = expand_hostlist(line.nodes);
  if (!names) return fail(format("NodeList cannot be '{}'", printable(line.nodes.substr(0, 100))));
  const auto cpus = amount(line.allocated, TresType::Cpu, line.cpus.value_or(0));
  const auto memory = amount(line.allocated, TresType::Memory);
  const std::uint64_t nodes = names->size();
  job.allocation = {std::string(line.partition), std::string(line.nodes)};
  job.allocation.reservation = line.reservation;
  job.allocation.shares.reserve(nodes);
  for (std::uint64_t index = 0; index < nodes; ++index) {
    const auto part = [&](std::uint64_t whole) { return whole / nodes + (index < whole % nodes ? 1 : 0); };
    job.allocation.shares.push_back(
        {std::move((*names)[index]), static_cast<std::uint32_t>(part(cpus)), 0, part(memory)});
  }
  auto held =
      line.allocated != nullptr ? *line.allocated : standard_list(cpus, 0, line.node_count.value_or(nodes), cpus);
  if (held != tres_held(job)) job.allocated_tres = std::move(held);
  return {};
}

// sacct tells one extreme of each, so that stands for the other too.
Spreads spreads_in(const SacctLine& line) {
  Spreads spreads(kMetrics);
  for (std::size_t index = 0; index < kMetrics; ++index) {
    const auto metric = static_cast<Metric>(index);
    const Extreme extreme{amount_of(metric, metric == Metric::Cpu ? line.least : line.usage),
                          std::string(line.extreme_nodes[index]), line.extreme_tasks[index]};
    spreads[index] = {amount_of(metric, line.average) * line.tasks.value_or(0), extreme, extreme};
  }
  return spreads;
}

}  // namespace

Result<> JobFile::check(SacctLine& line) const {
  if (!line.raw_id && !line.shown_id) return fail("it has no job id");
  if (!line.state) return fail("it has no State");
  if (!line.cluster.empty() && !iequals(line.cluster, cluster_)) {
    return fail(format("the job is of cluster {}, and this is {}", printable(line.cluster), cluster_));
  }
  const auto& ref = ref_of(line);
  if (!ref.tasks.empty() || ref.het_offset)
    return fail("a part of a job needs its JobIDRaw; add that to sacct's --format");
  if (line.is_ambiguous && line.end != 0) {
    if (!line.elapsed) {
      return fail(
          "it starts or ends in the hour that came twice as clocks were put back. Run sacct with "
          "SLURM_TIME_FORMAT=%s, or add Elapsed to its --format");
    }
    line.end = line.start + *line.elapsed + line.suspended;
  }
  if (ref.step) return {};
  if (line.user.empty() && !line.uid) return fail("the job has no User");
  if (line.submit == 0) return fail("the job has no Submit time");
  if (line.end != 0 && line.end < line.start) return fail("the job's End is before its Start");
  return {};
}

Owner JobFile::owner_of(const SacctLine& line) {
  const auto name = line.user.empty() ? std::to_string(*line.uid) : std::string(line.user);
  if (line.uid && line.gid) return {*line.uid, *line.gid, name, std::string(line.group)};
  const auto [known, is_new] = users_.try_emplace(name, kNoUser, kNoUser);
  if (const passwd* entry = is_new ? ::getpwnam(name.c_str()) : nullptr) known->second = {entry->pw_uid, entry->pw_gid};
  return {line.uid.value_or(known->second.first), line.gid.value_or(known->second.second), name,
          std::string(line.group)};
}

Result<PastJob> JobFile::make_job(const SacctLine& line) {
  PastJob past{std::make_shared<JobRecord>(), spec_of(line)};
  auto& job = *past.job;
  job.id = ref_of(line).id;
  job.spec = past.spec;
  job.owner = owner_of(line);
  set_family(job, line);
  job.state = *line.state;
  job.priority = line.priority.value_or(0);
  job.time_limit = line.time_limit;
  job.submit_time = line.submit;
  job.eligible_time = line.eligible;
  job.end_time = line.end;
  job.exit = line.exit;
  job.derived_exit = line.derived_exit;
  job.cancelled_by = line.cancelled_by;
  job.has_default_wckey = line.wckey.starts_with('*');
  job.system_comment = line.system_comment;
  job.failed_node = line.failed_node;
  if (const auto memory = amount(line.requested, TresType::Memory); memory != 0) {
    job.memory_per_node = memory / std::max(past.spec->resources.min_nodes, 1U);
  }
  if (line.requested != nullptr && *line.requested != tres_asked(job)) job.requested_tres = *line.requested;
  if (!has_started(line)) return past;
  job.start_time = line.start;
  job.suspended_for = std::min(line.suspended, std::max<Seconds>(line.end - line.start, 0));
  SLUICE_TRY(allocate(job, line));
  return past;
}

Result<> JobFile::add_step(const SacctLine& line) {
  const auto& ref = ref_of(line);
  if (!open_ || open_->job->id != ref.id) return fail(format("step {} does not follow its job", to_string(ref)));
  auto& job = *open_->job;
  const auto& shares = job.allocation.shares;
  const auto host = std::ranges::find(shares, line.nodes, &NodeShare::node);
  // A record stands for its batch step too.
  if (*ref.step == kBatchStep && host != shares.end()) {
    open_->spec->kind = JobKind::Batch;
    job.allocation.batch_share = host - shares.begin();
    job.batch_usage = line.usage;
    return {};
  }
  StepRecord step{
      .id = *ref.step,
      .name = std::string(line.name),
      // Slurm leaves a step running if it never heard of its end.
      .state = is_over(*line.state) ? *line.state : JobState::Cancelled,
      .start_time = line.start,
      .end_time = std::max(line.end != 0 ? line.end : job.end_time, line.start),
      .node_list = std::string(line.nodes),
      .nodes = static_cast<std::uint32_t>(amount(line.allocated, TresType::Node, line.node_count.value_or(0))),
      .tasks = line.tasks.value_or(0),
      .cpus = static_cast<std::uint32_t>(amount(line.allocated, TresType::Cpu, line.cpus.value_or(0))),
      .memory = amount(line.allocated, TresType::Memory),
      .distribution = to_lower(line.layout),
      .submit_line = std::string(line.submit_line),
      .exit = line.exit,
      .usage = line.usage};
  if (line.allocated != nullptr) {
    std::ranges::copy_if(*line.allocated, std::back_inserter(step.gres),
                         [](const TresCount& one) { return one.tres.type == TresType::Gres; });
  }
  if (step.tasks != 1 && step.usage.max_rss_bytes != 0) step.spreads = spreads_in(line);
  open_->steps.push_back(std::move(step));
  return {};
}

Result<std::vector<PastJob>> JobFile::read(std::size_t limit) {
  std::vector<PastJob> jobs;
  const auto take = [&](SacctLine& line) -> Result<> {
    SLUICE_TRY(check(line));
    if (ref_of(line).step) return add_step(line);
    auto past = make_job(line);
    if (!past) return fail(past.error());
    if (open_) jobs.push_back(std::move(*open_));
    open_ = std::move(*past);
    return {};
  };
  while (jobs.size() < limit) {
    const auto more = file_.next();
    if (!more) return fail(more.error());
    if (!*more) {
      if (open_) jobs.push_back(*std::exchange(open_, std::nullopt));
      break;
    }
    auto line = lines_.read();
    if (!line) return fail(line.error());
    if (const auto taken = take(*line); !taken) return file_.failure(describe(taken.error()));
  }
  return jobs;
}

}  // namespace sluice::importer
