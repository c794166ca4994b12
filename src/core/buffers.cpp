#include "core/buffers.h"

#include <algorithm>

#include "core/buffer_book.h"
#include "core/control.h"
#include "core/dependencies.h"
#include "core/gates.h"
#include "core/identity.h"
#include "core/mail.h"
#include "core/review.h"
#include "core/triggers.h"
#include "model/buffer_request.h"
#include "model/plugin_settings.h"

namespace sluice::core {
namespace {

using enum BufferState;

constexpr std::size_t kMaxStagingIn = 128;
constexpr std::uint32_t kMaxTeardowns = 3;

JobBuffer buffer_of(const JobRecord& job) { return job.buffer ? **job.buffer : JobBuffer{}; }
bool is_before_stage_out_ends(BufferState state) { return state == Running || state == PostRun || state == StagingOut; }

void store(State& state, Job& job, JobBuffer buffer) {
  const bool frees_dependents =
      is_before_stage_out_ends(buffer_of(*job).state) && !is_before_stage_out_ends(buffer.state);
  state.jobs.change(job,
                    [&](JobRecord& record) { record.buffer = std::make_shared<const JobBuffer>(std::move(buffer)); });
  count_buffer(state, *job);
  if (frees_dependents) wake_dependents(state, *JobPtr(job.record));
}

void begin(State& state, Job& job, JobBuffer buffer, BufferState next, BufferStep step) {
  buffer.state = next;
  store(state, job, std::move(buffer));
  auto& book = buffer_book(state);
  book.held[job->key].running = ++book.orders;
  state.note("job {}: burst buffer {}", display_id(*job), buffer_state_name(next));
  state.effects.buffer_orders.push_back(std::make_shared<BufferOrder>(
      step, book.orders, job.record, (*state.jobs.components(job).front())->script_digest));
}

void tear_down(State& state, Job& job, JobBuffer buffer, bool hurry) {
  buffer.hurry = hurry;
  begin(state, job, std::move(buffer), Teardown, BufferStep::Teardown);
}

std::uint64_t rounded(std::uint64_t size, const BufferPool* pool) {
  return pool == nullptr ? size : (size + pool->granularity - 1) / pool->granularity * pool->granularity;
}

void note_failure(State& state, Job& job, const std::string& failure) {
  state.note("job {}: {}", display_id(*job), failure);
  state.jobs.change(job, [&](JobRecord& record) { record.failure = failure; });
  raise_triggers(state, TriggerEvent::BurstBuffer);
}

void finish_stage_in(State& state, Job& job, JobBuffer buffer, const BufferOutcome& outcome, bool tears_down) {
  if (!buffer.failure.empty()) {
    if (job->state == JobState::Pending) set_hold(state, job, Hold::Admin);
    return tears_down ? tear_down(state, job, std::move(buffer), true) : store(state, job, std::move(buffer));
  }
  buffer.size = std::max(buffer.size, rounded(outcome.real_size, buffer_book(state).find_pool(buffer.pool)));
  buffer.state = StagedIn;
  store(state, job, std::move(buffer));
}

void finish_pre_run(State& state, Job& job, JobBuffer buffer, BufferOutcome outcome) {
  if (buffer.failure.empty()) {
    buffer.state = Running;
    buffer.variables = std::move(outcome.variables);
    store(state, job, std::move(buffer));
    return open_gate(state, job, Gate::BurstBuffer);
  }
  tear_down(state, job, std::move(buffer), true);
  if (!is_active(job->state)) return;
  state.jobs.change(job, [](JobRecord& record) { record.hold = Hold::Admin; });
  fail_launch(state, job, {.why = outcome.failure, .forces_requeue = true, .holds = true});
}

}  // namespace

void tend_buffer(State& state, Job& job) {
  leave_line(state, job->key);
  if (!holds_buffer(*job)) return;
  count_buffer(state, *job);
  auto buffer = buffer_of(*job);
  const bool idle = buffer_book(state).held[job->key].running == 0;
  const bool requeued = buffer.attempt != job->attempt;
  const bool over = requeued || is_over(job->state);
  const bool failed = !buffer.failure.empty();
  // It was given nodes that could not be had, and slurm_bb_pre_run was for those.
  if (!requeued && job->state == JobState::Pending && (buffer.state == PreRun || buffer.state == Running))
    return tear_down(state, job, std::move(buffer), true);
  switch (buffer.state) {
    case StagingIn:
      // What a restart has cut short, or an administrator has released after a failure, begins afresh.
      if (over || (idle && (!failed || job->hold == Hold::None))) tear_down(state, job, std::move(buffer), true);
      return;
    case StagedIn:
    case PreRun:
      if (over || job->spec->burst_buffer.empty()) return tear_down(state, job, std::move(buffer), true);
      if (buffer.state == PreRun && idle) begin(state, job, std::move(buffer), PreRun, BufferStep::PreRun);
      return;
    case Running:
      if (!requeued && !is_finished(*job)) return;
      [[fallthrough]];
    case PostRun:
    case StagingOut:
      if (buffer.hurry) return tear_down(state, job, std::move(buffer), true);
      if (!idle || failed) return;
      if (buffer.state == StagingOut) return begin(state, job, std::move(buffer), StagingOut, BufferStep::StageOut);
      return begin(state, job, std::move(buffer), PostRun, BufferStep::PostRun);
    default:
      if (idle) begin(state, job, buffer, buffer.state, BufferStep::Teardown);
  }
}

Reason buffer_obstacle(State& state, Job& job) {
  if (holds_buffer(*job)) {
    const auto& buffer = buffer_of(*job);
    if (buffer.state == StagedIn && buffer.attempt == job->attempt) return Reason::None;
    if (buffer.state == StagingOut && !buffer.failure.empty()) return Reason::BurstBufferOperation;
    return buffer.state == StagingIn ? Reason::BurstBufferStageIn : Reason::BurstBufferResources;
  }
  auto& book = buffer_book(state);
  const auto* settings = buffer_settings(*state.config);
  const auto request = settings != nullptr ? parse_buffer_request(*job->spec, settings->directive) : fail("");
  if (!request) return Reason::BurstBufferResources;
  if (!book.pools && !std::exchange(book.asked_for_pools, true))
    state.effects.buffer_orders.push_back(std::make_shared<BufferOrder>());
  const bool is_group = job->array && !job->array->is_task;
  const auto staged = is_group ? book.staged_tasks.find(job->array->id) : book.staged_tasks.end();
  if (staged != book.staged_tasks.end() && staged->second >= state.config->plugins->staged_array_tasks) {
    return Reason::BurstBufferResources;
  }
  const auto* pool = book.find_pool(request->pool);
  const auto size = rounded(request->size, pool);
  const bool has_room = request->pool.empty() || (pool != nullptr && book.used[pool->name] + size <= pool->size);
  if (!join_line(state, *job, request->pool) || !has_room || book.staging >= kMaxStagingIn)
    return Reason::BurstBufferResources;
  leave_line(state, job->key);
  Job& task = is_group ? split_off(state, job, IndexSet::of(job->array->tasks.front())) : job;
  begin(state, task, {.attempt = task->attempt, .pool = request->pool, .size = size, .created = state.now}, StagingIn,
        BufferStep::StageIn);
  if (&task == &job) return Reason::BurstBufferStageIn;
  request_review(state, task);
  request_review(state, job);
  return Reason::BurstBufferResources;
}

bool begin_pre_run(State& state, Job& job) {
  if (buffer_of(*job).state != StagedIn) return false;
  begin(state, job, buffer_of(*job), PreRun, BufferStep::PreRun);
  return true;
}

bool keeps_nodes_for_buffer(State& state, Job& job) {
  if (!job->buffer || (*job->buffer)->state != Running || (*job->buffer)->hurry || job->requeue_when_clear)
    return false;
  begin(state, job, buffer_of(*job), PostRun, BufferStep::PostRun);
  buffer_book(state).held[job->key].keeps_nodes = true;
  state.scheduler->note_change(*job);
  return true;
}

bool hurry_buffer(State& state, Job& job) {
  if (!holds_buffer(*job)) return false;
  auto buffer = buffer_of(*job);
  buffer.hurry = true;
  store(state, job, std::move(buffer));
  request_review(state, job);
  return true;
}

bool awaits_stage_out(State& state, const JobRef& ref) {
  return std::ranges::any_of(state.jobs.resolve(ref), [&](JobKey key) {
    const auto& buffer = state.jobs.at(key)->buffer;
    return buffer && is_before_stage_out_ends((*buffer)->state);
  });
}

void finish_buffer_step(State& state, const BufferOrder& order, BufferOutcome outcome) {
  auto& book = buffer_book(state);
  const auto holding = book.held.find(order.job->key);
  Job* found = state.jobs.find(order.job->key);
  if (found == nullptr || holding == book.held.end() || holding->second.running != order.serial) return;
  holding->second.running = 0;
  Job& job = *found;
  request_review(state, job);
  auto buffer = buffer_of(*job);
  const bool failed = !outcome.failure.empty();
  const auto* settings = buffer_settings(*state.config);
  const bool tears_down = settings == nullptr || settings->teardown_on_failure;
  if (failed) note_failure(state, job, outcome.failure);
  if (order.step != BufferStep::Teardown) buffer.failure = outcome.failure;
  switch (order.step) {
    case BufferStep::StageIn: return finish_stage_in(state, job, std::move(buffer), outcome, tears_down);
    case BufferStep::PreRun: return finish_pre_run(state, job, std::move(buffer), std::move(outcome));
    case BufferStep::PostRun:
    case BufferStep::StageOut:
      buffer.state = StagingOut;
      if (failed ? !tears_down : order.step == BufferStep::PostRun) return store(state, job, std::move(buffer));
      if (!failed) send_mail(state, *job, MailEvent::StageOut);
      return tear_down(state, job, std::move(buffer), false);
    default:
      buffer.state = failed && ++buffer.teardowns < kMaxTeardowns ? TeardownFail : Complete;
      buffer.variables.clear();
      return store(state, job, std::move(buffer));
  }
}

}  // namespace sluice::core
