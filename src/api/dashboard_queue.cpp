// Who the dashboard's user is, and the queue.
#include <algorithm>
#include <limits>
#include <utility>

#include "api/dashboard.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/time.h"
#include "documents/jobs.h"
#include "model/gres_request.h"
#include "model/job_tres.h"

namespace sluice::api {
namespace {

using namespace render;

constexpr std::size_t kMaxTaskListBytes = 64;
constexpr std::size_t kRowsPerLine = 256;

// Whether or not the site tracks them.
std::uint64_t gpus_of(const JobRow& row) {
  static const ClusterConfig kNoSite;
  const auto tracked =
      find_count(row.started() ? row.job.allocated_tres : row.job.requested_tres, TresType::Gres, kGpu);
  if (tracked) return *tracked;
  if (!row.started() && !mentions_gres(row.asked)) return 0;
  const auto all = row.started() ? tres_of(row.job.allocation) : tres_of(kNoSite, row.asked);
  return find_count(all, TresType::Gres, kGpu).value_or(0);
}

struct Identity {
  wire::Rights rights;
  bool coordinates = false;
  std::string_view cluster;
};

const Object<Identity>& identity_schema() {
  using I = const Identity&;
  static const Object<Identity> schema{
      "session_resp",
      {
          {"user", "The caller", [](I i) -> auto& { return i.rights.user; }},
          {"admin", "Whether the caller may change nodes", [](I i) { return i.rights.admin; }},
          {"operator", "Whether the caller may change any job", [](I i) { return i.rights.operates; }},
          {"coordinator", "Whether the caller coordinates an account", [](I i) { return i.coordinates; }},
          {"cluster", "The cluster's name", [](I i) { return i.cluster; }},
          {"now", "The controller's time", [](I) { return wall_clock(); }},
      }};
  return schema;
}

Result<> get_session(Call& call) {
  auto rights = call.controller().ask<wire::Rights>(wire::ShowRights{});
  SLUICE_TRY(rights);
  const auto own = call.controller().ask<AccountPage>(
      ListAccounts{.entity = Entity::User, .where = {.names = {rights->user}}, .with_coordinators = true});
  const bool coordinates = own && !own->coordinators.empty() && !own->coordinators.front().empty();
  return call.reply().write(identity_schema(), {std::move(*rights), coordinates, call.cluster_name});
}

Result<JobFilter> read_filter(const Call& call) {
  JobFilter filter{.mine = call.flag("mine")};
  if (const auto ids = call.parameter("job_ids")) {
    auto refs = parse_job_refs(*ids);
    if (!refs || refs->empty()) return fail(ErrorCode::InvalidRequest, "job_ids must be a list of jobs");
    filter.jobs = std::move(*refs);
  }
  if (const auto node = call.parameter("node")) filter.nodes.emplace_back(*node);
  for (const auto name : split(call.parameter("states").value_or(""))) {
    const auto state = parse_job_state(name);
    if (!state) return fail(ErrorCode::InvalidRequest, format("{} is not a job's state", printable(name)));
    filter.states.push_back(*state);
  }
  return filter;
}

// As a list of its values.
void write_row(Writer& out, const JobRow& row) {
  out.open_list();
  for (const auto& member : brief_job_schema().members) member.getter.write(out.element(), &row, member.getter.table);
  out.close_list();
}

// In lines, so that the browser can show the first rows while the others are on their way.
Result<> get_queue(Call& call) {
  auto filter = read_filter(call);
  SLUICE_TRY(filter);
  Writer out;
  const auto write_line = [&](std::string_view key, const auto& write_value) {
    out.open_object();
    out.key(key);
    write_value();
    out.close_object();
    return call.response.write(out.take() + '\n');
  };
  write_line("columns", [&] {
    out.open_list();
    for (const auto& member : brief_job_schema().members) out.element().text(member.name);
    out.close_list();
  });
  const auto context = brief_job_context();
  std::vector<JobView> rows;
  const auto write_rows = [&] {
    return rows.empty() || write_line("rows", [&] {
             out.open_list();
             for (const auto& view : std::exchange(rows, {})) write_row(out.element(), JobRow(view, context));
             out.close_list();
           });
  };
  documents::JobsQuery query{.request = {.filter = std::move(*filter)}};
  documents::pass_over_unknown_jobs(query);
  auto room = call.integer("limit").value_or(std::numeric_limits<std::uint64_t>::max());
  bool whole = true;
  SLUICE_TRY(documents::for_each_job(call.controller(), query, [&](const JobView& view, const wire::JobPage&) {
    whole = room-- > 0;
    if (whole) rows.push_back(view);
    return whole && (rows.size() < kRowsPerLine || write_rows());
  }));
  write_rows();
  write_line("end", [&] { out.text(whole ? "whole" : "cut_short"); });
  return {};
}

constexpr Parameter kQueueParameters[] = {
    {"job_ids", "Only these jobs, with commas between; unknown ones are passed over"},
    {"states", "Only jobs in these states, with commas between"},
    {"node", "Only jobs on this node"},
    {"mine", "Only the caller's jobs", Parameter::Type::Flag},
    {"limit", "At most so many", Parameter::Type::Integer},
};

constexpr Route kQueuePageRoutes[] = {
    {.method = "GET",
     .path = "/sluice/v1/session",
     .operation = "get_session",
     .summary = "Who the caller is",
     .handle = get_session,
     .reply = untyped<identity_schema>},
    {.method = "GET",
     .path = "/sluice/v1/queue",
     .operation = "get_queue",
     .summary = R"(The queue in brief. The first line's "columns" names the members of brief_job, each further line's )"
                R"("rows" has lists of their values, and the last line's "end" is "whole" or "cut_short")",
     .handle = get_queue,
     .parameters = kQueueParameters,
     .media_type = "application/x-ndjson"},
};

}  // namespace

const Object<JobRow>& brief_job_schema() {
  using R = const JobRow&;
  static const Object<JobRow> schema{
      "brief_job",
      {
          {"job_id", "The record's own id", [](R r) { return r.job.id; }},
          {"display_id", "As squeue shows it", [](R r) { return r.id(); }},
          {"array_job_id", "Its array's id, or 0", [](R r) { return r.job.array ? r.job.array->id : 0; }},
          {"name", "Its name", [](R r) -> auto& { return r.spec.name; }},
          {"user", "Its owner", [](R r) -> auto& { return r.job.owner.user; }},
          {"account", "Its account", [](R r) -> auto& { return r.spec.account; }},
          {"qos", "Its QOS", [](R r) -> auto& { return r.spec.qos; }},
          {"partition", "The one that it runs in, or those that it waits in", [](R r) { return r.partition; }},
          {"state", "As squeue shows it", [](R r) { return state_name(shown_state(r.job)); }},
          {"reason", "Why it waits or ended", [](R r) { return r.view.reason == Reason::None ? "" : r.reason(); }},
          {"held", "Whether it is held", [](R r) { return r.job.hold != Hold::None; }},
          {"priority", "Its priority", [](R r) { return r.priority(); }},
          {"tasks", "The array tasks that it stands for, or 1",
           [](R r) -> std::uint64_t { return r.job.array ? r.job.array->tasks.size() : 1; }},
          {"cpus", "The CPUs that it holds or asks for", [](R r) { return r.cpu_count(); }},
          {"gpus", "The GPUs that it holds or asks for", [](R r) { return gpus_of(r); }},
          {"node_count", "The nodes that it holds or asks for", [](R r) { return r.node_count(); }},
          {"nodes", "Its nodes, once it has started", [](R r) { return r.node_list(); }},
          {"time_limit", "In seconds, or 0", [](R r) { return finite(r.job.time_limit); }},
          {"submit_time", "When it was submitted", [](R r) { return r.job.submit_time; }},
          {"start_time", "When it started or should start, or 0", [](R r) { return finite(r.start_time()); }},
          {"end_time", "When it ended or reaches its limit, or 0", [](R r) { return finite(r.end_time()); }},
      }};
  return schema;
}

Context brief_job_context() { return {.now = wall_clock(), .max_task_list = kMaxTaskListBytes}; }

std::span<const Route> dashboard_queue_routes() { return kQueuePageRoutes; }

}  // namespace sluice::api
