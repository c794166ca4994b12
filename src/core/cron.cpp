#include "core/cron.h"

#include <algorithm>

#include "core/attempts.h"
#include "core/hooks.h"
#include "core/review.h"
#include "model/cron_schedule.h"
#include "model/hooks.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::size_t kMaxCrontabBytes = 1 << 20;
constexpr std::size_t kMaxCronEntries = 1000;

void save(State& state, UserId user) {
  const auto table = state.hooks->crontabs.find(user);
  const bool exists = table != state.hooks->crontabs.end();
  state.batch.named.push_back({format("{}{}", kCrontabPrefix, user), exists ? wire::encode(table->second) : ""});
}

Result<Instant> first_time(std::string_view text, Instant after) {
  const auto schedule = CronSchedule::parse(text);
  if (!schedule) return fail(schedule.error());
  const auto time = schedule->next_after(after);
  return time ? Result<Instant>(*time) : fail("that date never comes");
}

Result<> prepare_entry(State& state, const Actor& user, bool by_admin, JobSpec& spec) {
  if (!spec.array.empty() || spec.deadline != 0 || spec.begin != 0 || !spec.dependency.empty()) {
    return fail("a job of scrontab can have no --array, --begin, --deadline or --dependency");
  }
  const auto begin = first_time(spec.cron, state.now);
  if (!begin) return fail(begin.error());
  spec.begin = *begin;
  spec.kind = JobKind::Batch;
  return check_job(state, user, by_admin, spec);
}

void cancel_waiting(State& state, const std::vector<wire::CronLines>& entries, UserId by) {
  for (const auto& entry : entries) {
    Job* job = state.jobs.find(entry.job);
    if (job == nullptr || ((*job)->state != JobState::Pending && !(*job)->requeue_when_clear)) continue;
    end_job(state, *job, {.state = JobState::Cancelled, .cause = EndCause::Cancelled, .cancelled_by = by});
  }
}

std::string with_lines_disabled(std::string_view text, const wire::CronLines& lines) {
  std::string result;
  for (std::uint32_t number = 0; !text.empty(); ++number) {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    const bool is_its =
        number == lines.last || (number >= lines.first && number < lines.last && trim(line).starts_with("#SCRON"));
    result.append(is_its ? "#DISABLED: " : "").append(line);
    text.remove_prefix(line.size());
  }
  return result;
}

}  // namespace

Result<> check_crontab_access(const State& state, const Actor& actor, UserId user, bool changes) {
  if (!hooks_of(*state.config).cron) return fail("scrontab is disabled on this cluster");
  const bool is_own = actor.identity.uid == user && actor.confined_to_node.empty();
  return is_own || (changes ? actor.is_superuser() : actor.operates()) ? Result<>() : fail(ErrorCode::AccessDenied);
}

Result<> check_crontab_size(const wire::SetCrontab& request) {
  const std::size_t bytes = request.text ? request.text->size() : 0;
  if (bytes <= kMaxCrontabBytes && request.entries.size() <= std::min(kMaxCronEntries, bytes)) return {};
  return fail(ErrorCode::TooLarge,
              format("a crontab may have {} bytes and {} entries", kMaxCrontabBytes, kMaxCronEntries));
}

std::optional<std::string> crontab_of(const State& state, UserId user) {
  const auto table = state.hooks->crontabs.find(user);
  return table == state.hooks->crontabs.end() ? std::nullopt : std::optional(table->second.text);
}

std::optional<wire::RefusedEntry> set_crontab(State& state, const Actor& user, bool by_admin,
                                              const wire::SetCrontab& request, std::vector<Submission> jobs) {
  const UserId uid = user.identity.uid;
  for (std::uint32_t at = 0; at < jobs.size(); ++at) {
    if (auto sound = prepare_entry(state, user, by_admin, jobs[at].components.front()); !sound)
      return {{at, sound.error()}};
  }
  wire::Crontab table{request.text.value_or("")};
  for (std::uint32_t at = 0; at < jobs.size(); ++at) {
    const wire::CronEntry& entry = request.entries[at];
    jobs[at].recurs = true;
    const auto accepted = submit(state, user, by_admin, std::move(jobs[at]), {});
    if (!accepted) {
      cancel_waiting(state, table.entries, uid);
      return {{at, accepted.error()}};
    }
    Job& job = *state.jobs.find(accepted->id);
    state.jobs.change(
        job, [&](JobRecord& record) { edit_spec(record, [&](JobSpec& spec) { spec.cron = entry.spec.cron; }); });
    table.entries.push_back({job->key, entry.first_line, entry.last_line});
  }
  const auto old = state.hooks->crontabs.extract(uid);
  if (!table.text.empty()) state.hooks->crontabs[uid] = std::move(table);
  save(state, uid);
  if (!old.empty()) cancel_waiting(state, old.mapped().entries, uid);
  state.note("the crontab of {} now has {} entries", user.identity.user, jobs.size());
  return std::nullopt;
}

bool recurs(const State& state, const JobRecord& job) {
  if (job.spec->cron.empty()) return false;
  const auto table = state.hooks->crontabs.find(job.owner.uid);
  return table != state.hooks->crontabs.end() &&
         std::ranges::count(table->second.entries, job.key, &wire::CronLines::job) != 0;
}

bool settle_cron_job(State& state, const JobRecord& job) {
  if (!recurs(state, job)) return false;
  if (job.state != JobState::Cancelled && job.start_time != 0 && hooks_of(*state.config).cron) return true;
  wire::Crontab& table = state.hooks->crontabs.at(job.owner.uid);
  const auto lines = std::ranges::find(table.entries, job.key, &wire::CronLines::job);
  table.text = with_lines_disabled(table.text, *lines);
  table.entries.erase(lines);
  save(state, job.owner.uid);
  return false;
}

Instant next_cron_time(const JobRecord& job, Instant after) {
  return first_time(job.spec->cron, after).value_or(kForever);
}

void skip_next_run(State& state, Job& job) {
  const Instant next = next_cron_time(*job, std::max(job->spec->begin, state.now));
  state.jobs.change(job, [&](JobRecord& record) { edit_spec(record, [&](JobSpec& spec) { spec.begin = next; }); });
  request_review(state, job);
}

}  // namespace sluice::core
