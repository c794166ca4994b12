#include "documents/one_job.h"

#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "render/explanation.h"

namespace sluice::documents {
namespace {

Result<Explanation> recall(wire::Client& client, const JobRef& ref, bool only_own) {
  JobPtr shown;  // The first that did not complete, else the last.
  SLUICE_TRY(stream_history(
      client, {.filter = {.jobs = {ref}, .mine = only_own}}, [] { return true; },
      [&](const Attempt& attempt) {
        if (!shown || shown->state == JobState::Completed) shown = attempt.job;
      }));
  if (!shown) return fail(ErrorCode::InvalidJobId, to_string(ref));
  return Explanation{{.job = shown, .reason = shown->reason}, wall_clock()};
}

}  // namespace

Result<ExplainedJob> explain_job(wire::Client& client, const JobRef& ref, bool only_own) {
  auto explanation = client.ask<Explanation>(wire::ExplainJob{ref});
  const bool has_left = !explanation && explanation.error().code == ErrorCode::InvalidJobId;
  if (has_left) explanation = recall(client, ref, only_own);
  SLUICE_TRY(explanation);
  Result<wire::LicenseList> licenses;
  if (explanation->job.reason == Reason::Licenses) licenses = client.ask<wire::LicenseList>(wire::ListLicenses{});
  SLUICE_TRY(licenses);
  return ExplainedJob{explanation->job, render::explanation_text(*explanation, licenses->all), !has_left};
}

Result<std::optional<Attempt>> find_attempt(wire::Client& client, const JobRef& ref) {
  std::optional<Attempt> found;
  const bool by_part = !ref.tasks.empty() || ref.het_offset;
  SLUICE_TRY(stream_history(
      client, {.filter = {.jobs = {ref}}, .with_steps = true}, [] { return true; },
      [&](Attempt attempt) {
        if (by_part || attempt.job->id == ref.id) found = std::move(attempt);
      }));
  return found;
}

Result<JobPtr> find_batch_job(wire::Client& client, const JobRef& ref) {
  auto page = client.list_jobs(wire::ListJobs{.filter = {.jobs = {ref}}, .with_hidden = true});
  if (!page && page.error().code != ErrorCode::InvalidJobId) return fail(page.error());
  JobPtr job = page && !page->jobs.empty() ? page->jobs.front().job : nullptr;
  if (!job) {
    SLUICE_TRY(stream_history(
        client, {.filter = {.jobs = {ref}}}, [&] { return !job; },
        [&](const Attempt& attempt) {
          if (!job) job = attempt.job;
        }));
  }
  if (!job) return fail(ErrorCode::InvalidJobId);
  if (names_whole_array(ref, *job)) {
    return fail(format("job {0} is an array: name one task, as {0}_{1}", ref.id, job->array->min));
  }
  if (job->spec->kind != JobKind::Batch) {
    return fail(format("job {} has no script: its output went to its srun or salloc", to_string(ref)));
  }
  return job;
}

bool names_whole_array(const JobRef& ref, const JobRecord& job) {
  return job.array && ref.tasks.empty() && job.array->id == ref.id && job.array->count > 1;
}

}  // namespace sluice::documents
