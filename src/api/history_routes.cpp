// /slurmdb: jobs.
#include <algorithm>
#include <array>
#include <boost/json/value.hpp>

#include "api/body.h"
#include "api/record_filters.h"
#include "api/routes.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "documents/exit_code.h"
#include "documents/past_jobs.h"

namespace sluice::api {
namespace {

using namespace documents;
using namespace render;
using R = HistoryRequest;
using Texts = std::vector<std::string>;
constexpr auto kFlag = Parameter::Type::Flag;

struct JobParameter {
  Parameter parameter;
  R::Text R::* list = nullptr;  // Where its value goes.
  std::string_view word;        // What a flag puts there.
};

constexpr Parameter kScript{"show_batch_script", "With the scripts of the jobs that are named by id", kFlag};

constexpr auto kJobParameters = std::to_array<JobParameter>({
    {{"account", "Only of these accounts"}, &R::accounts},
    {{"association", "Only of the associations with these ids"}, &R::associations},
    {{"cluster", "Only of these clusters"}},
    {{"constraints", "Only those that asked for all of these features"}, &R::constraints},
    {{"scheduler_unset", "Those that no scheduler started", kFlag}, &R::flags, "SchedNotSet"},
    {{"scheduled_on_submit", "Those that started as they were submitted", kFlag}, &R::flags, "SchedSubmit"},
    {{"scheduled_by_main", "Those that started in their turn", kFlag}, &R::flags, "SchedMain"},
    {{"scheduled_by_backfill", "Those that were backfilled", kFlag}, &R::flags, "SchedBackfill"},
    {{"job_started", "Those that started", kFlag}, &R::flags, "StartReceived"},
    {{"exit_code", "Only with one of these exit codes"}, &R::exit_code},
    {{"show_duplicates", "Also the earlier runs of requeued jobs", kFlag}},
    {{"skip_steps", "Without steps", kFlag}},
    {{"disable_truncate_usage_time", "Do not cut times off at the edges of the period", kFlag}},
    {{"whole_hetjob", "Naming a component names all of its job", kFlag}, &R::whole_hetjob, "yes"},
    {{"disable_whole_hetjob", "Naming a leader names only that component", kFlag}, &R::whole_hetjob, "no"},
    {{"disable_wait_for_result", "Accepted; history is never behind", kFlag}},
    {{"usage_time_as_submit_time", "Those that were submitted in the period", kFlag}},
    {kScript},
    {kFormatParameter},
    {{"groups", "Only of these groups"}, &R::groups},
    {{"job_name", "Only with one of these names"}, &R::names},
    {{"partition", "Only in these partitions"}, &R::partitions},
    {{"qos", "Only with one of these QOS"}, &R::qos},
    {{"reason", "Only those that one of these last kept from running"}, &R::reasons},
    {{"reservation", "Only in these reservations"}, &R::reservations},
    {{"reservation_id", "Only in the reservations with these ids"}, &R::reservation_ids},
    {{"state", "Only those that were in one of these states in the period"}, &R::states},
    {{"step", "Only these jobs or steps"}, &R::jobs},
    {{"end_time", "When the period ends: seconds since 1970, or a time as sacct takes it"}, &R::end},
    {{"start_time", "When it begins; by default as for sacct"}, &R::start},
    {{"node", "Only those that ran on one of these nodes"}},
    {{"users", "Only of these users"}, &R::users},
    {{"wckey", "Only with one of these wckeys"}, &R::wckeys},
    {{"limit", "At most so many; next_cursor then tells if there are more", Parameter::Type::Integer}},
    {{"cursor", "The next_cursor of the reply before"}},
});

constexpr auto kListParameters = [] {
  std::array<Parameter, kJobParameters.size()> all;
  std::ranges::transform(kJobParameters, all.begin(), &JobParameter::parameter);
  return all;
}();
constexpr Parameter kOneJobParameters[] = {{"job_id", "The job, the array or the task"}, kScript};

Result<R> read_request(const Call& call) {
  R request{.all_users = true,
            .duplicates = call.flag("show_duplicates"),
            .with_steps = !call.flag("skip_steps"),
            .truncates = !call.flag("disable_truncate_usage_time"),
            .by_submit_time = call.flag("usage_time_as_submit_time")};
  for (const auto& [parameter, list, word] : kJobParameters) {
    const auto value = call.parameter(parameter.name);
    if (list == nullptr || !value || (parameter.type == kFlag && !call.flag(parameter.name))) continue;
    auto& text = request.*list;
    text = format("{}{}", text ? *text + "," : "", parameter.type == kFlag ? word : *value);
  }
  for (auto* time : {&request.start, &request.end}) {
    if (*time) *time = as_time_text(**time);
  }
  auto nodes = expand_hostlist(call.parameter("node").value_or(""));
  const auto after = read_history_cursor(call.parameter("cursor").value_or(""));
  if (!nodes || !after) return fail(nodes ? after.error() : nodes.error());
  request.nodes = std::move(*nodes);
  std::ranges::sort(request.nodes);
  request.after = *after;
  return request;
}

Result<> write_jobs(Call& call, const R& request, bool must_exist) {
  auto selection = HistorySelection::read(request);
  SLUICE_TRY(selection);
  // A page that follows another is in the same order.
  const auto limit = call.parameter("cursor") ? call.integer("limit").value_or(UINT64_MAX) : call.integer("limit");
  auto reply = call.reply();
  SLUICE_TRY(
      write_past_jobs(call.controller(), {std::move(*selection), call.flag(kScript.name), must_exist, limit}, reply));
  return {};
}

Result<> get_jobs(Call& call) {
  const auto request = read_request(call);
  SLUICE_TRY(request);
  const auto clusters = split(call.parameter("cluster").value_or(""));
  const auto is_own = [&](std::string_view name) { return iequals(name, call.cluster_name) || iequals(name, "all"); };
  if (!clusters.empty() && std::ranges::none_of(clusters, is_own)) return call.reply().write_blank(past_jobs_reply());
  return write_jobs(call, *request, false);
}

Result<std::vector<JobRef>> read_jobs(std::string_view list) {
  auto refs = parse_job_refs(list);
  if (refs && !refs->empty() && std::ranges::none_of(*refs, [](const JobRef& ref) { return ref.step.has_value(); }))
    return refs;
  return fail(ErrorCode::InvalidRequest, format("'{}' does not name jobs", printable(list.substr(0, 100))));
}

Result<> get_job(Call& call) {
  const std::string id(*call.parameter("job_id"));
  SLUICE_TRY(read_jobs(id));
  return write_jobs(call, {.jobs = id, .whole_hetjob = "yes", .all_users = true}, true);
}

struct AmendableText {
  std::string_view path;
  std::string_view description;
  std::optional<std::string> Amendment::* member;
};
constexpr AmendableText kAmendable[] = {
    {"comment.administrator", "For operators", &Amendment::admin_comment},
    {"comment.job", "The owner's comment", &Amendment::comment},
    {"comment.system", "For operators", &Amendment::system_comment},
    {"extra", "Any text", &Amendment::extra},
    {"wckey", "For operators", &Amendment::wckey},
};

const Object<>& amendment_schema() {
  static const auto schema = [] {
    Object<> made{"job_modify",
                  {{"derived_exit_code", "Its return_code and signal.id count", exit_code_schema()},
                   {"tres.allocated", "Refused: what a job held is part of its usage", list_of(tres_schema())}}};
    for (const auto& [path, description, member] : kAmendable) made.add({path, description, types::text()});
    return made;
  }();
  return schema;
}

const Object<>& amendments_schema() {
  static const Object<> schema{"openapi_job_modify_req",
                               {{"job_id_list", "The jobs", list_of(types::text()), kRequired},
                                {"job_rec", "What to change in each", amendment_schema(), kRequired}}};
  return schema;
}

const Object<Texts>& amended_reply() {
  static const Object<Texts> schema{
      "openapi_job_modify_resp",
      {{"results", "The jobs that were changed", [](const Texts& all) -> auto& { return all; }, kRequired}}};
  return schema;
}

Result<Amendment> read_amendment(const boost::json::value& record) {
  const auto text_at = [&](std::string_view path) {
    const auto* value = find_member(record, path);
    return value != nullptr ? setting_text(*value) : std::nullopt;
  };
  if (const auto* tres = find_member(record, "tres.allocated"); tres != nullptr && !tres->as_array().empty()) {
    return fail(ErrorCode::InvalidRequest, "tres.allocated cannot be changed");
  }
  Amendment amendment;
  bool sets = false;
  for (const auto& [path, description, member] : kAmendable) sets = (amendment.*member = text_at(path)) || sets;
  const auto code = text_at("derived_exit_code.return_code");
  const auto signal = text_at("derived_exit_code.signal.id");
  if (code || signal) {
    const auto code_number = parse_number<std::uint8_t>(code.value_or("0"));
    const auto signal_number = parse_number<std::uint8_t>(signal.value_or("0"));
    if (!code_number || !signal_number)
      return fail(ErrorCode::InvalidRequest, "derived_exit_code has a number beyond 255");
    amendment.derived_exit = ExitStatus{*code_number, *signal_number};
  }
  if (!sets && !amendment.derived_exit) return fail(ErrorCode::InvalidRequest, "the request changes nothing");
  return amendment;
}

Result<> amend(Call& call, std::string_view list, const boost::json::value& record) {
  const auto jobs = read_jobs(list);
  const auto amendment = read_amendment(record);
  if (!jobs || !amendment) return fail(jobs ? amendment.error() : jobs.error());
  const auto ask = [&](std::vector<JobRef> some, bool dry_run) {
    auto amended = call.controller().ask<wire::AmendedJobs>(
        wire::AmendJobs{.filter = {.jobs = some}, .amendment = *amendment, .dry_run = dry_run});
    return amended && amended->jobs.empty()
               ? fail(ErrorCode::InvalidJobId, format("job {} is not on record", to_string(some.front())))
               : amended;
  };
  for (std::size_t index = 0; jobs->size() > 1 && index < jobs->size(); ++index)
    SLUICE_TRY(ask({(*jobs)[index]}, true));
  const auto amended = ask(*jobs, false);
  SLUICE_TRY(amended);
  Texts results;
  results.reserve(amended->jobs.size());
  for (const auto& job : amended->jobs)
    results.push_back(format("{} submitted at {}", job.id, format_instant(job.submit_time)));
  return call.reply().write(amended_reply(), results);
}

Result<> amend_past_job(Call& call) { return amend(call, *call.parameter("job_id"), *call.body); }

Result<> post_jobs(Call& call) {
  return amend(call, *setting_text(call.body->at("job_id_list")), call.body->at("job_rec"));
}

constexpr Route kHistoryRoutes[] = {
    {"GET", "/slurmdb/{version}/jobs", "get_jobs", "List past and present jobs", get_jobs, past_jobs_reply,
     kListParameters},
    {"POST",
     "/slurmdb/{version}/jobs",
     "post_jobs",
     "Change jobs' records",
     post_jobs,
     untyped<amended_reply>,
     {},
     untyped<amendments_schema>},
    {"GET", "/slurmdb/{version}/job/{job_id}", "get_job", "Show a job's record", get_job, past_jobs_reply,
     kOneJobParameters},
    {"POST", "/slurmdb/{version}/job/{job_id}", "post_job", "Change a job's record", amend_past_job,
     untyped<amended_reply>, std::span(kOneJobParameters).first(1), untyped<amendment_schema>},
};

}  // namespace

std::span<const Route> history_routes() { return kHistoryRoutes; }

}  // namespace sluice::api
