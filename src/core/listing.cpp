#include "core/listing.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/limit_outlook.h"
#include "core/mcs.h"
#include "core/partitions.h"
#include "core/power.h"
#include "core/priority.h"
#include "core/reboot.h"
#include "core/reservation_access.h"
#include "model/burst_buffer.h"
#include "model/extern_step.h"
#include "model/job_tres.h"
#include "wire/packed_filter.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

constexpr std::size_t kJobsPerSlice = 512;
// A page ends at whichever comes first. Decoded, its jobs should fit the reader's processor cache.
constexpr std::size_t kJobsPerPage = 128;
constexpr std::size_t kBulkPerPage = 1 << 20;

// Roughly the bytes that a record's unbounded parts add to a page.
std::size_t bulk_of(const JobRecord& job) {
  const auto& spec = *job.spec;
  std::size_t bytes = spec.submit_line.size() + spec.resources.required_nodes.size() +
                      spec.resources.excluded_nodes.size() + spec.comment.size() + 16 * job.dependencies.terms.size() +
                      48 * job.allocation.shares.size();
  for (const auto& argument : spec.arguments) bytes += argument.size() + 4;
  return bytes + (job.array ? 16 * job.array->tasks.runs.size() : 0);
}

std::uint32_t cpus_of_active_jobs(State& state, const Node& node) {
  std::uint32_t cpus = 0;
  for (const auto key : node.jobs) {
    const JobRecord& job = *state.jobs.at(key);
    const auto share = std::ranges::find(job.allocation.shares, node.record.name, &NodeShare::node);
    if (is_active(job.state) && share != job.allocation.shares.end()) cpus += share->cpus;
  }
  return cpus;
}

// Where --wrap or --export begins, however it is abbreviated.
std::size_t start_of_secrets(std::string_view submit_line) {
  return std::min(submit_line.find("--wr"), submit_line.find("--exp"));
}

void add_running_steps(State& state, const Actor& actor, const JobRecord& job, std::vector<StepRecord>& steps) {
  if (auto batch = batch_step_of(job); batch && !is_over(batch->state)) steps.push_back(std::move(*batch));
  if (auto whole = extern_step_of(job); whole && !is_over(whole->state)) steps.push_back(std::move(*whole));
  const auto running = state.running_steps.find(job.key);
  if (running == state.running_steps.end()) return;
  for (const auto& [id, step] : running->second) hide_secrets(actor, job, steps.emplace_back(step));
}

// Who lists all steps has no use for the jobs that wait or are over.
JobFilter of_jobs_with_steps(JobFilter filter) {
  using enum JobState;
  if (filter.jobs.empty() && filter.states.empty()) filter.states = {Configuring, Running, Suspended, Completing};
  return filter;
}

// A record that was unpacked just for this needs no copy.
JobPtr with_present_priority(const State& state, JobPtr job) {
  const auto priority = has_live_priority(state, *job) ? priority_of(state, *job) : job->priority;
  if (priority == job->priority) return job;
  if (job.use_count() > 1) job = std::make_shared<JobRecord>(*job);
  const_cast<JobRecord&>(*job).priority = priority;
  return job;
}

JobView view_as_it_is(State& state, const JobPtr& record) {
  JobView view{record, record->reason};
  if (record->start_time != 0)
    view.preemptible_time = preempt_terms(*state.config, *record, state.directory.qos(record->qos)).from;
  // Looking it up would keep it unpacked.
  const auto found = record->state == JobState::Pending ? state.jobs.all().find(record->key) : state.jobs.all().end();
  if (found == state.jobs.all().end()) return view;
  const Job* job = &found->second;
  const Job& leader = record->het ? *state.jobs.components(state.jobs.at(record->key)).front() : *job;
  if (leader.queued) {
    auto waiting = state.scheduler->waiting(leader.summary.key, state.now);
    view = {record, waiting.reason, std::move(waiting.detail), waiting.expected_start,
            &leader == job ? std::move(waiting.expected_nodes) : ""};
  } else {
    view.reason = leader.parked;
  }
  if (state.power) explain_power(state, leader.summary.key, view);
  if (leader.queued) return view;
  if (view.reason == Reason::Limit) {
    view.reason_detail = limit_reason(state, leader.summary.key);
    if (view.reason_detail.empty()) view.reason = Reason::Priority;
  }
  if (view.reason == Reason::BurstBufferOperation && record->buffer)
    view.reason_detail = ", " + (*record->buffer)->failure;
  if (view.reason == Reason::BeginTime) view.expected_start = record->spec->begin;
  if (view.reason != Reason::Reservation) return view;
  if (record->hold == Hold::ReservationDeleted)
    view.reason_detail = format(" {} was deleted", record->lost_reservation);
  if (record->hold == Hold::ReservationInvalid) view.reason_detail = format(" {} invalid", record->lost_reservation);
  if (record->hold == Hold::None) view.expected_start = reservation_opening(state, *record);
  return view;
}

}  // namespace

void cut_secrets(std::string& submit_line) {
  if (const auto at = start_of_secrets(submit_line); at != std::string::npos)
    submit_line.replace(at, std::string::npos, "...");
}

bool holds_secrets(std::string_view bytes) { return start_of_secrets(bytes) != std::string_view::npos; }

JobPtr as_seen_by(const Actor& actor, const JobPtr& job) {
  if (actor.may_enter(*job) || start_of_secrets(job->spec->submit_line) == std::string::npos) return job;
  auto shown = std::make_shared<JobRecord>(*job);
  edit_spec(*shown, [](JobSpec& spec) { cut_secrets(spec.submit_line); });
  return shown;
}

void hide_secrets(const Actor& actor, const JobRecord& job, StepRecord& step) {
  if (!actor.may_enter(job)) cut_secrets(step.submit_line);
}

JobView view_of(State& state, const JobPtr& stored) {
  return view_as_it_is(state, with_present_priority(state, stored));
}

bool is_completing(State& state, const Node& node) {
  return std::ranges::any_of(
      node.jobs, [&](JobKey key) { return state.jobs.all().at(key).summary.shown_state == JobState::Completing; });
}

NodeView view_of(State& state, NodeIndex index) {
  const Node& node = state.nodes[index];
  const auto load = state.scheduler->load(index);
  NodeView view{.index = index,
                .config = state.config->nodes[index],
                .record = node.record,
                .health = node.health,
                .registered = !node.record.incarnation.empty(),
                .responding = node.connected,
                .completing = is_completing(state, node),
                .invalid_registration = node.invalid_registration,
                .allocated_cpus = load.cpus,
                .allocated_memory = load.memory,
                .exclusive_owner = load.exclusive_owner,
                .version = node.version,
                .daemon_start_time = node.daemon_start_time,
                .last_busy_time = node.last_busy_time};
  if (view.completing) view.allocated_cpus = std::min(load.cpus, cpus_of_active_jobs(state, node));
  view.record.hardware.devices.reset();
  view.gres_used = describe_held_gres(load.gres);
  view.configured_tres = node_tres(*state.config, index);
  std::erase_if(view.configured_tres, [](const TresCount& entry) { return entry.tres.type == TresType::Node; });
  view.allocated_tres = standard_list(load.cpus, load.memory, 0);
  add_to(view.allocated_tres, only_tracked(*state.config, tres_of(load.gres)));
  view.next_state = next_state_of(node);
  view.mcs_label = label_of(state, node);
  view.record.incarnation.clear();
  if (!node.record.address.empty()) view.config.address = node.record.address;
  if (!node.record.power.host_name.empty()) view.config.host_name = node.record.power.host_name;
  view.suspend_time = suspend_time(state, node);
  if (const auto& by_node = state.reservations.by_node; !by_node.empty() && by_node[index] != nullptr) {
    view.reservation = by_node[index]->name;
    view.maintenance = by_node[index]->has(ReservationFlag::Maintenance);
  }
  return view;
}

bool PageRoom::remains() const { return jobs_ < kJobsPerPage && bulk_ < kBulkPerPage; }

void PageRoom::take(const JobRecord& job, std::size_t steps) {
  ++jobs_;
  bulk_ += bulk_of(job) + 256 * steps;
}

Listing::Listing(State& state, const Actor& actor, JobFilter filter, bool with_hidden, bool with_steps)
    : filter_(with_steps ? of_jobs_with_steps(std::move(filter)) : std::move(filter)),
      actor_(actor),
      sight_(state, actor),
      with_steps_(with_steps),
      cursor_(state, filter_, actor.identity.uid) {
  names_ = std::exchange(filter_.names, {});
  if (with_hidden || !filter_.jobs.empty() || !filter_.partitions.empty()) return;
  for (const auto& partition : state.config->partitions) {
    if (!is_shown_to(partition, actor)) hidden_partitions_.insert(partition.name);
  }
}

bool Listing::is_hidden(const JobRecord& job) const {
  if (!sight_.sees(job)) return true;
  if (hidden_partitions_.empty() || job.owner.uid == actor_.identity.uid) return false;
  return std::ranges::all_of(split(job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition),
                             [&](auto name) { return hidden_partitions_.contains(name); });
}

bool Listing::next_page(State& state, std::vector<JobView>& jobs, std::vector<StepRecord>& steps) {
  if (more_ && next_ == slice_.size()) {
    slice_.clear();
    next_ = 0;
    more_ = cursor_.next_slice(state, kJobsPerSlice, slice_);
  }
  for (PageRoom room; next_ < slice_.size() && room.remains(); ++next_) {
    if (!wire::bytes_may_pass(filter_, slice_[next_])) continue;
    JobPtr job = wire::unpack(slice_[next_]);
    if (!passes(filter_, *job, actor_.identity.uid) || is_hidden(*job)) continue;
    const auto is_its_name = [&](const std::string& name) { return iequals(name, job->spec->name); };
    if (!names_.empty() && std::ranges::none_of(names_, is_its_name)) continue;
    job = with_present_priority(state, std::move(job));
    jobs.push_back(view_as_it_is(state, as_seen_by(actor_, job)));
    const bool wants_factors = with_factors || (with_factors_by_partition && job->spec->partitions.contains(','));
    if (wants_factors && has_live_priority(state, *job)) jobs.back().factors = factors_of(state, *job);
    const auto steps_before = steps.size();
    if (with_steps_ && holds_nodes(*job)) add_running_steps(state, actor_, *job, steps);
    room.take(*job, steps.size() - steps_before);
  }
  return more_ || next_ < slice_.size();
}

bool has_unfinished(State& state, const JobRef& ref) {
  const Array* array = state.jobs.find_array(ref.id);
  if (array == nullptr || ref.tasks.empty()) return unfinished_tasks(state, ref) != 0;
  const auto unfinished = [&](JobKey key) {
    return !state.jobs.all().at(key).summary.finished && names(ref, *state.jobs.at(key));
  };
  // This is asked as each task ends, and the last tasks are the likeliest to be left.
  const auto tasks = std::ranges::subrange(array->by_task.lower_bound(ref.tasks.front()),
                                           array->by_task.upper_bound(ref.tasks.back()));
  return std::ranges::any_of(array->groups, unfinished) ||
         std::ranges::any_of(tasks | std::views::reverse | std::views::values, unfinished);
}

std::uint64_t unfinished_tasks(State& state, const JobRef& ref) {
  if (const Array* array = state.jobs.find_array(ref.id); array != nullptr && ref.tasks.empty()) {
    return array->unfinished;
  }
  std::uint64_t count = 0;
  for (const auto& job : named_records(state, {ref})) count += is_finished(*job) ? 0 : task_count(*job);
  return count;
}

}  // namespace sluice::core
