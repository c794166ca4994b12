// The routes that update, signal, cancel and requeue jobs.
#include <algorithm>
#include <csignal>

#include "api/call.h"
#include "api/job_description.h"
#include "api/refusal.h"
#include "api/routes.h"
#include "base/hostlist.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/time.h"
#include "model/job_update.h"
#include "net/user_directory.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
using namespace render;
using Outcome = const JobOutcome&;
using Outcomes = std::vector<JobOutcome>;

JobRef ref_of(Outcome outcome) { return parse_job_ref(outcome.job).value_or(JobRef{}); }
Problem problem_in(Outcome outcome) { return outcome.error ? problem_of(*outcome.error) : Problem{"", 0, "No error"}; }

const Object<Outcomes>& signalled_schema() {
  static const Object<JobOutcome> one{
      "kill_jobs_resp_job",
      {
          {"error.string", "Slurm's sentence for the outcome", [](Outcome o) { return problem_in(o).error; }},
          {"error.code", "Slurm's number for it; 0 for success", [](Outcome o) { return problem_in(o).number; }},
          {"error.message", "What went wrong", [](Outcome o) { return problem_in(o).description; }},
          {"step_id", "The job or step, as users write it", [](Outcome o) -> auto& { return o.job; }},
          {"job_id", "The job's id", [](Outcome o) { return Number(ref_of(o).id); }},
          {"federation.sibling", "The cluster that has it, in a federation", types::text()},
      }};
  static const Object<Outcomes> schema{"openapi_kill_jobs_resp",
                                       {{"status", "The jobs for which it failed; with VERBOSE, all", one,
                                         [](const Outcomes& all) -> auto& { return all; }, kRequired}}};
  return schema;
}

const Object<Outcomes>& updated_schema() {
  static const Object<JobOutcome> one{
      "job_array_response_msg_entry",
      {
          {"job_id", "The job's id", [](Outcome o) { return ref_of(o).id; }},
          {"step_id", "The job or task, as users write it", [](Outcome o) -> auto& { return o.job; }},
          {"error", "Slurm's sentence for the outcome", [](Outcome o) { return problem_in(o).error; }},
          {"error_code", "Slurm's number for it", [](Outcome o) { return problem_in(o).number; }},
          {"why", "What went wrong", [](Outcome o) { return problem_in(o).description; }},
      }};
  static const Object<Outcomes> schema{
      "openapi_job_post_response",
      {{"results", "The jobs for which it failed", one, [](const Outcomes& all) -> auto& { return all; }}}};
  return schema;
}

Result<std::vector<JobRef>> read_refs(std::string_view text) {
  auto refs = parse_job_refs(text);
  if (!refs || refs->empty()) return fail(ErrorCode::InvalidJobId, format("'{}' is not a job id", printable(text)));
  return refs;
}

Result<JobFilter> named_in_path(const Call& call) {
  auto refs = read_refs(*call.parameter("job_id"));
  SLUICE_TRY(refs);
  return JobFilter{.jobs = std::move(*refs)};
}

Result<Outcomes> ask(Call& call, wire::RequestBody request) {
  auto outcomes = call.controller().ask<wire::Outcomes>(std::move(request));
  SLUICE_TRY(outcomes);
  wire::move_to_end(call.warnings, outcomes->messages);
  return std::move(outcomes->jobs);
}

// For a route that names its job: the first failure is the request's.
Result<Outcomes> ask_for_one(Call& call, wire::RequestBody request) {
  auto outcomes = ask(call, std::move(request));
  SLUICE_TRY(outcomes);
  for (const auto& [job, error] : *outcomes) {
    if (error) return fail(error->code, format("job {}: {}", job, describe(*error)));
  }
  return outcomes;
}

Result<Setting> as_update(const GivenOption& given, Instant now) {
  const auto flag = given.option->syntax.flag();
  std::string_view key = flag == "time"       ? "TimeLimit"
                         : flag == "priority" ? "Priority"
                                              : split_once(given.option->update.name, ' ').before;
  std::string_view text = given.text;
  if (flag == "exclusive" && text == "oversubscribe") std::tie(key, text) = std::pair("OverSubscribe", "yes");
  if (flag == "chdir" && !text.starts_with('/')) return refuse_request("current_working_directory must start with /");
  // A sign would make it a change to the present limit.
  if (flag == "time" && text.starts_with('-')) return refuse_request("time_limit cannot be negative");
  auto change = key.empty() ? fail(ErrorCode::NotSupported) : normalise_job_update(key, text, now);
  if (change) return change;
  if (change.error().code != ErrorCode::NotSupported)
    return refuse_request(format("{} cannot be '{}'", given.member, printable(text)));
  return fail(ErrorCode::NotSupported, format("{} cannot be updated", given.member));
}

Result<std::vector<Setting>> read_changes(Call& call, const json::object& description) {
  // Clients that share one type between submitting and updating send these along.
  for (const auto* member : {"script", "argv", "environment", "rlimits", "immediate"}) {
    if (description.contains(member)) call.warnings.push_back(format("{} cannot be updated, and was ignored", member));
  }
  const auto options = options_in(description);
  SLUICE_TRY(options);
  std::vector<Setting> changes;
  const Instant now = wall_clock();
  for (const auto& given : *options) {
    if (given.member == "hold" || (given.member == "deadline" && given.text == "now")) continue;
    auto change = as_update(given, now);
    SLUICE_TRY(change);
    changes.push_back(std::move(*change));
  }
  for (const auto& [member, key] : {std::pair("end_time", "EndTime"), std::pair("site_factor", "SiteFactor")}) {
    const auto text = member_text(description, member);
    if (text.empty() || (text == "0" && iequals(key, "EndTime"))) continue;
    auto change = normalise_job_update(key, iequals(key, "EndTime") ? "uts" + text : text, now);
    if (!change) return refuse_request(format("{} cannot be {}", member, text));
    changes.push_back(std::move(*change));
  }
  return changes;
}

Result<> post_job(Call& call) {
  const auto filter = named_in_path(call);
  SLUICE_TRY(filter);
  if (std::ranges::any_of(filter->jobs, [](const JobRef& ref) { return ref.step.has_value(); })) {
    return refuse_request("that is a step; name its job");
  }
  auto changes = read_changes(call, call.body->as_object());
  SLUICE_TRY(changes);
  const auto hold = member_text(call.body->as_object(), "hold");
  if (changes->empty() && hold.empty()) return refuse_request("the body changes nothing");
  if (!changes->empty() && hold == "no") changes->push_back({"IfReleasable"});
  if (!changes->empty()) SLUICE_TRY(ask_for_one(call, UpdateJobs{*filter, std::move(*changes)}));
  if (!hold.empty())
    SLUICE_TRY(ask_for_one(call, ControlJobs{hold == "yes" ? JobVerb::Hold : JobVerb::Release, *filter}));
  return call.reply().write(updated_schema(), {});
}

constexpr std::string_view kSignalFlags =
    "BATCH_JOB,ARRAY_TASK,FULL_STEPS_ONLY,FULL_JOB,FEDERATION_REQUEUE,HURRY,OUT_OF_MEMORY,NO_SIBLING_JOBS,"
    "RESERVATION_JOB,VERBOSE,CRON_JOBS,WARNING_SENT";

bool has_flag(std::string_view flags, std::string_view flag) {
  return std::ranges::any_of(split(flags), [&](std::string_view one) { return iequals(one, flag); });
}

Result<Cancel> read_cancel(JobFilter filter, std::string_view signal, std::string_view flags) {
  Cancel request{.filter = std::move(filter)};
  request.cron = has_flag(flags, "CRON_JOBS");
  request.hurry = has_flag(flags, "HURRY");
  if (!signal.empty() && !(request.signal = parse_signal(signal)))
    return refuse_request(format("'{}' is no signal", printable(signal)));
  for (const auto flag : split(flags)) {
    if (!has_flag(kSignalFlags, flag)) return refuse_request(format("flags must be among {}", kSignalFlags));
  }
  const bool only_tasks =
      !request.filter.jobs.empty() &&
      std::ranges::none_of(request.filter.jobs, [](const JobRef& ref) { return ref.tasks.empty(); });
  const bool spares_script = request.signal.value_or(SIGKILL) != SIGKILL;
  // Without these, more would be ended than was asked.
  if (has_flag(flags, "ARRAY_TASK") && !only_tasks)
    return refuse_request("ARRAY_TASK needs the task's own name, as 12_3");
  if (has_flag(flags, "FULL_STEPS_ONLY") && !spares_script) return refuse_request("to end a step, name it, as 12.0");
  if (has_flag(flags, "FEDERATION_REQUEUE") || has_flag(flags, "OUT_OF_MEMORY")) {
    return fail(ErrorCode::NotSupported, "FEDERATION_REQUEUE and OUT_OF_MEMORY are not supported by Sluice");
  }
  if (has_flag(flags, "BATCH_JOB")) request.scope = SignalScope::Batch;
  if (has_flag(flags, "FULL_JOB")) request.scope = SignalScope::Full;
  return request;
}

Result<> write_signalled(const Call& call, Outcomes outcomes, std::string_view flags) {
  if (!has_flag(flags, "VERBOSE")) std::erase_if(outcomes, [](Outcome outcome) { return !outcome.error; });
  return call.reply().write(signalled_schema(), outcomes);
}

Result<> delete_job(Call& call) {
  const auto flags = call.parameter("flags").value_or("");
  auto filter = named_in_path(call);
  auto request =
      filter ? read_cancel(std::move(*filter), call.parameter("signal").value_or(""), flags) : fail(filter.error());
  SLUICE_TRY(request);
  const bool ends = !request->signal;
  auto outcomes = ask_for_one(call, std::move(*request));
  // Cancelling twice is no failure.
  if (!outcomes && ends && outcomes.error().code == ErrorCode::AlreadyDone) {
    call.warnings.push_back(outcomes.error().detail);
    outcomes = {};
  }
  SLUICE_TRY(outcomes);
  return write_signalled(call, std::move(*outcomes), flags);
}

struct Condition {
  std::string_view member;
  std::string_view description;
  std::vector<std::string> JobFilter::* values;
};
constexpr Condition kConditions[] = {
    {"account", "Only jobs of this account", &JobFilter::accounts},
    {"job_name", "Only jobs of this name", &JobFilter::names},
    {"partition", "Only jobs in this partition", &JobFilter::partitions},
    {"qos", "Only jobs with this QOS", &JobFilter::qos},
    {"reservation", "Only jobs in this reservation", &JobFilter::reservations},
    {"user_id", "Only this user's jobs, by number or name", &JobFilter::users},
    {"user_name", "The same", &JobFilter::users},
    {"wckey", "Only jobs with this wckey", &JobFilter::wckeys},
};

const Object<>& cancel_request() {
  static const auto schema = [] {
    Object<> made{"kill_jobs_msg",
                  {
                      {"jobs", "Only these jobs", list_of(types::text())},
                      {"job_state", "Only jobs in these states", list_of(types::text())},
                      {"nodes", "Only jobs on these nodes", list_of(types::text())},
                      {"signal", "Send this signal instead of ending them", types::text()},
                      {"flags", "As for one job", list_of(Names{kSignalFlags})},
                  }};
    for (const auto& condition : kConditions) made.add({condition.member, condition.description, types::text()});
    return made;
  }();
  return schema;
}

bool is_same_user(const std::string& id, const std::string& name) {
  const auto user = net::find_user(name);
  return id == name || (user && id == std::to_string(user->uid));
}

// A condition that is misspelt or empty would widen what is cancelled, and none at all would match every job.
Result<JobFilter> read_conditions(const Call& call, const json::object& body) {
  if (!call.warnings.empty()) return refuse_request(std::string(split_once(call.warnings.front(), ',').before));
  bool has_condition = false;
  for (const auto& member : body) {
    if (member.key() == "signal" || member.key() == "flags") continue;
    if (split(member_text(body, member.key())).empty())
      return refuse_request(format("{} is empty", std::string(member.key())));
    has_condition = true;
  }
  if (!has_condition) return refuse_request("the body names no job and no condition");
  if (body.contains("user_id") && body.contains("user_name") &&
      !is_same_user(member_text(body, "user_id"), member_text(body, "user_name"))) {
    return refuse_request("user_id and user_name are different users");
  }
  JobFilter filter;
  for (const auto& [member, description, values] : kConditions) {
    if (body.contains(member)) filter.*values = {member_text(body, member)};
  }
  if (body.contains("jobs")) {
    auto refs = read_refs(member_text(body, "jobs"));
    if (!refs) return refuse_request(refs.error().detail);
    filter.jobs = std::move(*refs);
  }
  auto nodes = expand_hostlist(member_text(body, "nodes"));
  if (!nodes) return refuse_request("nodes is not a list of hosts");
  std::ranges::sort(filter.nodes = std::move(*nodes));
  for (const auto& word : split_copy(member_text(body, "job_state"))) {
    const auto state = parse_job_state(word);
    if (!state) return refuse_request(format("'{}' is no job_state", printable(word)));
    filter.states.push_back(*state);
  }
  return filter;
}

Result<> delete_jobs(Call& call) {
  const auto& body = call.body->as_object();
  const auto flags = member_text(body, "flags");
  auto filter = read_conditions(call, body);
  auto request = filter ? read_cancel(std::move(*filter), member_text(body, "signal"), flags) : fail(filter.error());
  auto outcomes = request ? ask(call, std::move(*request)) : fail(request.error());
  SLUICE_TRY(outcomes);
  return write_signalled(call, std::move(*outcomes), flags);
}

constexpr std::string_view kRequeueFlags = "Incomplete,Hold,SpecialExit";

Result<ControlJobs> read_requeue(std::string_view jobs, std::string_view flags) {
  auto refs = read_refs(jobs);
  SLUICE_TRY(refs);
  for (const auto flag : split(flags)) {
    if (!has_flag(kRequeueFlags, flag)) return refuse_request(format("flags must be among {}", kRequeueFlags));
  }
  const auto verb = has_flag(flags, "SpecialExit") ? JobVerb::RequeueSpecialExit
                    : has_flag(flags, "Hold")      ? JobVerb::RequeueHold
                                                   : JobVerb::Requeue;
  return ControlJobs{verb, {.jobs = std::move(*refs)}, has_flag(flags, "Incomplete")};
}

Result<> requeue_job(Call& call) {
  auto request = read_requeue(*call.parameter("job_id"), call.parameter("flags").value_or(""));
  SLUICE_TRY(request);
  SLUICE_TRY(ask_for_one(call, std::move(*request)));
  return call.reply().write(updated_schema(), {});
}

const Object<>& requeue_request() {
  static const Object<> schema{"openapi_jobs_requeue_query",
                               {
                                   {"jobs", "The jobs to run again", list_of(types::text()), kRequired},
                                   {"flags", "As for one job", list_of(Names{kRequeueFlags})},
                               }};
  return schema;
}

Result<> requeue_jobs(Call& call) {
  auto request =
      read_requeue(member_text(call.body->as_object(), "jobs"), member_text(call.body->as_object(), "flags"));
  const auto outcomes = request ? ask(call, std::move(*request)) : fail(request.error());
  SLUICE_TRY(outcomes);
  return call.reply().write(updated_schema(), *outcomes);
}

constexpr Parameter kJob{"job_id", "A job, as 12, 12_3 or 12+1"};
constexpr Parameter kOfUpdate[] = {kJob};
constexpr Parameter kOfSignal[] = {
    kJob,
    {"signal", "Send this signal instead of ending the job"},
    {"flags", "BATCH_JOB signals only the script; FULL_JOB also its children and the steps"}};
constexpr Parameter kOfRequeue[] = {
    kJob, {"flags", "Hold or SpecialExit holds it then; Incomplete passes over one that completed"}};

constexpr Route kJobChangeRoutes[] = {
    {"POST", "/slurm/{version}/job/{job_id}", "post_job", "Update, hold or release a job", post_job,
     untyped<updated_schema>, kOfUpdate, untyped<job_description_schema>},
    {"DELETE", "/slurm/{version}/job/{job_id}", "delete_job", "Cancel or signal a job", delete_job,
     untyped<signalled_schema>, kOfSignal},
    {"DELETE",
     "/slurm/{version}/jobs/",
     "delete_jobs",
     "Cancel or signal the jobs that meet all conditions",
     delete_jobs,
     untyped<signalled_schema>,
     {},
     untyped<cancel_request>},
    {.method = "GET",
     .path = "/slurm/{version}/job/{job_id}/requeue",
     .operation = "get_job_requeue",
     .summary = "Run a batch job again",
     .handle = requeue_job,
     .reply = untyped<updated_schema>,
     .parameters = kOfRequeue,
     .first_version = 45,
     .is_unsafe_get = true},
    {.method = "POST",
     .path = "/slurm/{version}/jobs/requeue",
     .operation = "post_jobs_requeue",
     .summary = "Run batch jobs again",
     .handle = requeue_jobs,
     .reply = untyped<updated_schema>,
     .body = untyped<requeue_request>,
     .first_version = 45},
};

}  // namespace

std::span<const Route> job_change_routes() { return kJobChangeRoutes; }

}  // namespace sluice::api
