// scrontab: each entry of a user's table is one job, which gets a new attempt after each run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/submit.h"
#include "wire/hook_requests.h"

namespace sluice::core {

constexpr std::string_view kCrontabPrefix = "crontab/";

// Whether scrontab is on, and the actor may see this user's table, or change it.
Result<> check_crontab_access(const State& state, const Actor& actor, UserId user, bool changes);
Result<> check_crontab_size(const wire::SetCrontab& request);
std::optional<std::string> crontab_of(const State& state, UserId user);
// `jobs` are the request's entries. Returns the entry that keeps all from happening, if there is one.
std::optional<wire::RefusedEntry> set_crontab(State& state, const Actor& user, bool by_admin,
                                              const wire::SetCrontab& request, std::vector<Submission> jobs);

// Whether its entry is still in its owner's table.
bool recurs(const State& state, const JobRecord& job);
// For a job that has finished. Returns whether it runs again; if it has been cancelled, its entry is commented out.
bool settle_cron_job(State& state, const JobRecord& job);
Instant next_cron_time(const JobRecord& job, Instant after);
// scontrol requeue, for one that waits.
void skip_next_run(State& state, Job& job);

}  // namespace sluice::core
