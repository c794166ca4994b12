// scontrol's verbs for jobs.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/file.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/scontrol/shell.h"

namespace sluice::cli::scontrol {
namespace {

constexpr useconds_t kStartPollMicroseconds = 500'000;

// Takes "Incomplete", "State=SpecialExit", "JobName=NAME" and the ids. The error is the word that is none of them.
Result<> read_word(std::string_view word, ControlJobs& request) {
  const auto [key, value] = split_once(word, '=');
  const auto verb = request.verb;
  const bool holds = verb == JobVerb::RequeueHold || verb == JobVerb::RequeueSpecialExit;
  if ((holds || verb == JobVerb::Requeue) && iequals(word, "Incomplete")) {
    request.only_incomplete = true;
  } else if (holds && value && iequals(key, "State") && (iequals(*value, "SpecialExit") || iequals(*value, "SE"))) {
    request.verb = JobVerb::RequeueSpecialExit;
  } else if (value && (iequals(key, "JobName") || iequals(key, "Name"))) {
    request.filter.names.emplace_back(*value);
  } else {
    const auto refs = parse_job_refs(value && Keyword{"JobId", 3}.matches(key) ? *value : word);
    if (!refs || refs->empty() || std::ranges::any_of(*refs, [](const auto& ref) { return ref.step.has_value(); })) {
      return fail(std::string(word));
    }
    request.filter.jobs.insert(request.filter.jobs.end(), refs->begin(), refs->end());
  }
  return {};
}

int write_script(Shell& shell, Words words) {
  if (words.empty()) return shell.complain("too few arguments for keyword:write");
  const auto job = parse_job_ref(words[0]);
  const auto script = job ? shell.client.ask<wire::Script>(wire::GetScript{*job}) : fail(ErrorCode::InvalidJobId);
  if (!script) return shell.complain("job script retrieval failed", script.error());
  const auto path = words.size() > 1 ? words[1] : format("slurm-{}.sh", job->id);
  if (path == "-") {
    print(script->text);
    return 0;
  }
  const UniqueFd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  const auto written = file ? write_all(file.get(), script->text) : fail_errno("open");
  if (!written) return shell.complain(format("failed to write {}", path), written.error());
  if (!shell.quiet) print(format("batch script for job {} written to {}\n", job->id, path));
  return 0;
}

}  // namespace

int control_jobs(Shell& shell, JobVerb verb, Words words) {
  ControlJobs request{.verb = verb};
  // "hold job 12"
  if (words.size() > 1 && Keyword{"JobId", 3}.matches(words[0])) words = words.subspan(1);
  for (const auto& word : words) {
    if (!read_word(word, request)) return report_outcomes(shell, fail(ErrorCode::InvalidJobId), word);
  }
  auto& filter = request.filter;
  if (filter.jobs.empty() == filter.names.empty()) return shell.complain("Give either job ids or job names");
  if (!filter.names.empty())
    filter.states = {JobState::Pending, JobState::Running, JobState::Suspended, JobState::SpecialExit};
  // A job that requeues itself may get its SIGTERM before the answer, and its caller would take that for a failure.
  const bool requeues = verb == JobVerb::Requeue || verb == JobVerb::RequeueHold || verb == JobVerb::RequeueSpecialExit;
  if (requeues && environment_value("SLURM_JOB_ID")) std::signal(SIGTERM, SIG_IGN);
  // Each job in turn goes to the top, so the one that is to be first goes last.
  if (verb == JobVerb::Top) {
    int status = 0;
    for (auto jobs = std::move(filter.jobs); !jobs.empty(); jobs.pop_back()) {
      filter.jobs = {jobs.back()};
      status |= report_outcomes(shell, shell.client.ask<wire::Outcomes>(request), to_string(jobs.back()));
    }
    return status;
  }
  return report_outcomes(shell, shell.client.ask<wire::Outcomes>(request), join(words));
}

int notify(Shell& shell, Words words) {
  constexpr std::string_view kFailure = "job notify failure";
  const auto job = parse_job_ref(words[0]);
  if (!job) return shell.complain(kFailure, {ErrorCode::InvalidJobId});
  const auto outcomes = shell.client.ask<wire::Outcomes>(
      ControlJobs{.verb = JobVerb::Notify, .filter = {.jobs = {*job}}, .message = join(words.subspan(1), " ")});
  if (!outcomes) return shell.complain(kFailure, outcomes.error());
  int status = 0;
  for (const auto& outcome : outcomes->jobs) {
    if (outcome.error) status = shell.complain(kFailure, *outcome.error);
  }
  return status;
}

int wait_for_start(Shell& shell, Words words) {
  const auto job = parse_job_ref(words[0]);
  while (job) {
    const auto page = shell.client.list_jobs(wire::ListJobs{{.jobs = {*job}}});
    if (!page) break;
    const auto any = [&](auto test) {
      return std::ranges::any_of(page->jobs, [&](const auto& view) { return test(*view.job); });
    };
    if (any([](const JobRecord& one) { return is_active(one.state) && one.gates == 0 && one.preparing.empty(); })) {
      if (!shell.quiet) print_notice(format("Nodes are ready for job {}", words[0]));
      return 0;
    }
    if (!any([](const JobRecord& one) { return !is_over(one.state); })) break;
    ::usleep(kStartPollMicroseconds);
  }
  return shell.complain(format("scontrol: Problem running job {}", words[0]));
}

int write(Shell& shell, Words words) {
  if (Keyword{"batch_script", 5}.matches(words[0])) return write_script(shell, words.subspan(1));
  if (Keyword{"config", 4}.matches(words[0])) return write_config(shell, words.subspan(1));
  return shell.complain(format("invalid write argument:{}", words[0]));
}

}  // namespace sluice::cli::scontrol
