#include "core/submit.h"

#include <algorithm>

#include "core/activity.h"
#include "core/advance.h"
#include "core/attempts.h"
#include "core/buffers.h"
#include "core/devices.h"
#include "core/federation.h"
#include "core/identity.h"
#include "core/job_account.h"
#include "core/limit_outlook.h"
#include "core/limits.h"
#include "core/mcs.h"
#include "core/partitions.h"
#include "core/priority.h"
#include "core/review.h"
#include "model/job_update.h"
#include "model/limits.h"

namespace sluice::core {
namespace {

Result<ArrayPart> parse_array(const ClusterConfig& config, std::string_view text) {
  const auto [indices, throttle_text] = split_once(text, '%');
  const auto throttle = parse_number<std::uint32_t>(throttle_text.value_or("0"));
  auto list = indices;
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  auto tasks = config.max_array_size == 0 ? std::nullopt
                                          : IndexSet::parse(list, std::min(config.max_array_size - 1, kMaxArrayIndex));
  if (!tasks || !throttle || tasks->size() > config.max_array_tasks) return fail(ErrorCode::InvalidArray);
  return ArrayPart{.tasks = *tasks,
                   .throttle = *throttle,
                   .count = tasks->size(),
                   .min = tasks->front(),
                   .max = tasks->back(),
                   .step = tasks->runs.size() == 1 ? tasks->runs[0].step : 1};
}

Result<> check_deadline(const State& state, const JobRecord& job) {
  const auto& spec = *job.spec;
  const auto needed = spec.time_min != 0 ? spec.time_min : job.time_limit;
  if (spec.deadline != 0 && std::max(state.now, spec.begin) + (needed >= kForever ? 0 : needed) > spec.deadline) {
    return fail(ErrorCode::InvalidTimeLimit);
  }
  return {};
}

// Slurm has given out an id by the time that it finds these, and scripts' expectations of later ids follow that.
bool spends_an_id(ErrorCode code) {
  return code == ErrorCode::NodeConfigUnavailable || code == ErrorCode::InvalidFeature ||
         code == ErrorCode::InvalidPrefer || code == ErrorCode::InvalidReservation ||
         code == ErrorCode::ReservationAccess;
}

Result<JobRecord> draft_record(State& state, const Actor& user, bool by_admin, JobSpec spec, const Recalled& recalled) {
  SLUICE_TRY(validate_job_spec(spec));
  SLUICE_TRY(check_device_options(*state.config, spec));
  if (!spec.burst_buffer.empty()) SLUICE_TRY(check_buffer(state, user.identity, spec));
  spec.time_granted = false;
  spec.cron.clear();
  JobRecord job{.owner = user.identity,
                .submit_time = state.now,
                .has_default_account = spec.account.empty(),
                .has_default_qos = spec.qos.empty(),
                .has_default_wckey = spec.wckey.empty()};
  if (!spec.array.empty()) {
    auto array = parse_array(*state.config, spec.array);
    if (!array || spec.kind != JobKind::Batch) return fail(ErrorCode::InvalidArray);
    job.array = std::move(*array);
  }
  auto dependencies = prepare_dependencies(state, spec.dependency, recalled);
  if (!dependencies) return fail(dependencies.error());
  job.dependencies = std::move(*dependencies);
  if (auto admitted = admit(state, user, spec, by_admin ? Admission::ByAdmin : Admission::First); !admitted) {
    if (spends_an_id(admitted.error().code)) take_job_id(state);
    return fail(admitted.error());
  }
  SLUICE_TRY(settle_label(state, user, spec));
  if (spec.hold || spec.priority == 0U) job.hold = Hold::User;
  if (!spec.requeue) spec.requeue = spec.kind != JobKind::Batch || state.config->job_requeue;
  // The record has them parsed, and they can be long.
  spec.array.clear();
  spec.dependency.clear();
  job.spec = std::make_shared<JobSpec>(std::move(spec));
  job.has_default_wckey = job.has_default_wckey && state.config->accounting.track_wckeys;
  link_account(state, job);
  apply_defaults(state, job);
  SLUICE_TRY(check_deadline(state, job));
  return job;
}

Result<Accepted> estimate(State& state, std::vector<JobRecord>& drafts) {
  std::vector<scheduler::Component> components;
  for (const auto& job : drafts) {
    auto choices = choices_of(state, job);
    if (choices.usable.empty()) return fail(ErrorCode::NodeConfigUnavailable);
    components.push_back({job.key, std::move(choices.usable)});
  }
  auto& leader = drafts.front();
  leader.hold = Hold::None;
  leader.priority = priority_of(state, leader);
  const auto start = state.scheduler->estimate(candidate_of(state, leader, std::move(components)), state.now);
  if (!start) return fail(ErrorCode::NodeNotAvailable);
  return Accepted{leader.id, std::max(start->time, leader.spec->begin), start->components.front().allocation};
}

void name_records(State& state, std::vector<JobRecord>& drafts) {
  std::vector<JobId> ids;
  for (auto& job : drafts) {
    job.key = take_key(state);
    job.id = ids.emplace_back(take_job_id(state));
    job.sequence = static_cast<std::uint64_t>(job.key) * kSequenceGap;
    job.priority = priority_of(state, job);
    if (!job.array) continue;
    job.array->id = job.id;
    job.array->first_key = job.key;
  }
  for (std::uint32_t offset = 0; drafts.size() > 1 && offset < drafts.size(); ++offset) {
    drafts[offset].het = HetPart{ids.front(), offset, ids};
  }
}

Result<> start_at_once(State& state, Job& job) {
  while (job->state == JobState::Pending && advance(state)) {
  }
  if (job->state != JobState::Pending) return {};
  const auto obstacle = job.parked;
  const auto limit = limit_reason(state, job->key);
  end_job(state, job,
          {JobState::Failed, obstacle == Reason::None || obstacle == Reason::Limit ? Reason::Resources : obstacle});
  if (obstacle == Reason::None) return fail(ErrorCode::NodesBusy);
  if (obstacle == Reason::Limit) return fail(ErrorCode::AccountingPolicy, limit);
  return fail(format("Immediate execution impossible ({})", reason_name(obstacle)));
}

}  // namespace

Result<> check_privileges(const JobSpec& spec, const Actor& user, bool by_admin) {
  if (by_admin || user.admin) return {};
  if (spec.reboot) return fail(ErrorCode::AccessDenied, "rebooting of nodes is only allowed for admins");
  if (!spec.admin_comment.empty()) return fail(ErrorCode::AccessDenied);
  if (user.is_operator) return {};
  if (spec.nice < 0) return fail(ErrorCode::InvalidNice);
  if (spec.priority.value_or(0) != 0) return fail(ErrorCode::AccessDenied, "only an administrator may set a priority");
  return {};
}

Result<> check_job(State& state, const Actor& user, bool by_admin, const JobSpec& spec) {
  SLUICE_TRY(draft_record(state, user, by_admin, spec, {}));
  return {};
}

Result<Accepted> submit(State& state, const Actor& user, bool by_admin, Submission submission,
                        const Recalled& recalled) {
  auto& specs = submission.components;
  if (specs.empty() || specs.size() > kMaxComponents) {
    return fail(ErrorCode::TooLarge, format("a job has from 1 to {} components", kMaxComponents));
  }
  const auto kind = specs.front().kind;
  if (kind == JobKind::Batch && !submission.test_only && submission.script.digest.empty()) {
    return fail(ErrorCode::ScriptMissing);
  }
  if (const auto& script = submission.script.bytes; script && script->size() > state.config->max_script_bytes) {
    return fail(ErrorCode::TooLarge, format("the script exceeds {} bytes", state.config->max_script_bytes));
  }
  const bool has_default_partition = specs.front().partitions.empty();
  std::vector<JobRecord> drafts;
  for (auto& spec : specs) {
    if (specs.size() > 1 && !spec.array.empty()) return fail(ErrorCode::InvalidArray);
    spec.kind = kind;
    if (!submission.vetted) SLUICE_TRY(check_privileges(spec, user, by_admin));
    auto draft = draft_record(state, user, by_admin, std::move(spec), recalled);
    if (!draft) return fail(draft.error());
    if (drafts.size() < submission.site_factors.size()) draft->site_factor = submission.site_factors[drafts.size()];
    drafts.push_back(std::move(*draft));
  }
  if (!has_room_for(state, drafts.size() * task_count(drafts.front()))) {
    return fail(ErrorCode::TooManyJobs, format("the queue is at its limit of {} jobs", state.config->max_job_count));
  }
  SLUICE_TRY(check_limits(state, drafts));
  name_records(state, drafts);
  SLUICE_TRY(federate(state, drafts.front(), has_default_partition, submission));
  if (submission.test_only) return estimate(state, drafts);

  for (const auto* blob : {&submission.script, &submission.environment}) {
    if (!blob->digest.empty() && !state.jobs.has_blob(blob->digest)) state.batch.new_blobs.push_back(*blob);
  }
  drafts.front().script_digest = submission.script.digest;
  drafts.front().environment_digest = submission.environment.digest;
  std::vector<Job*> added;
  added.reserve(drafts.size());
  for (auto& draft : drafts) added.push_back(&state.jobs.add(std::move(draft)));
  Accepted accepted{(*added.front())->id};
  for (Job* job : added) {
    state.note("job {} submitted by {} to {}", display_id(**job), user.identity.user, (*job)->spec->partitions);
    note_submitted(state, **job);
    catch_up_dependencies(state, *job, recalled);
  }
  review(state, *added.front());
  if (submission.immediate) SLUICE_TRY(start_at_once(state, *added.front()));
  return accepted;
}

}  // namespace sluice::core
