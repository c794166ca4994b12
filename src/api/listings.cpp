// The routes of /slurm that read.
#include <algorithm>

#include "api/call.h"
#include "api/routes.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/text.h"
#include "documents/configuration.h"
#include "documents/jobs.h"
#include "documents/licenses.h"
#include "documents/nodes.h"
#include "documents/partitions.h"
#include "documents/pings.h"
#include "documents/reservations.h"
#include "documents/shares.h"
#include "model/job_states.h"

namespace sluice::api {
namespace {

std::unexpected<Error> refuse(std::string why) { return fail(ErrorCode::InvalidRequest, std::move(why)); }
std::string_view text_of(const Call& call, std::string_view name) { return call.parameter(name).value_or(""); }
std::vector<std::string> list_of(const Call& call, std::string_view name) { return split_copy(text_of(call, name)); }

struct Shown {
  bool hidden = true;
  bool future = false;
  wire::FederationView view = wire::FederationView::Usual;
};

// Details are always given.
Result<Shown> read_flags(const Call& call) {
  constexpr std::string_view kKnown = "ALL,DETAIL,MIXED,LOCAL,SIBLING,FEDERATION,FUTURE";
  const auto flags = split_copy(to_upper(text_of(call, "flags")));
  for (const auto& flag : flags) {
    if (std::ranges::count(split(kKnown), flag) == 0) {
      return refuse(format("flags has '{}', which is none of {}", printable(flag), kKnown));
    }
  }
  using enum wire::FederationView;
  const auto has = [&](std::string_view flag) { return std::ranges::count(flags, flag) != 0; };
  return Shown{flags.empty() || has("ALL"), has("FUTURE"),
               has("LOCAL")        ? Local
               : has("SIBLING")    ? Siblings
               : has("FEDERATION") ? Merged
                                   : Usual};
}

Result<documents::Window> read_window(const Call& call) {
  documents::Window window{.cursor = std::string(text_of(call, "cursor"))};
  window.limit = call.integer("limit").value_or(window.limit);
  if (window.limit == 0) return refuse("limit must be at least 1");
  return window;
}

Result<std::vector<JobRef>> read_jobs(const Call& call) {
  auto refs = parse_job_refs(text_of(call, "job_id"));
  if (!refs) return refuse(format("'{}' is not a job id", printable(refs.error().detail)));
  return whole_jobs(std::move(*refs));
}

Result<documents::JobsQuery> read_jobs_query(const Call& call) {
  const auto shown = read_flags(call);
  if (!shown) return fail(shown.error());
  auto window = read_window(call);
  SLUICE_TRY(window);
  auto jobs = read_jobs(call);
  SLUICE_TRY(jobs);
  auto states = parse_states(text_of(call, "state"));
  if (!states) return refuse(format("state has '{}', which is none of {}", states.error().detail, known_job_states()));
  auto nodes = expand_hostlist(text_of(call, "node"));
  if (!nodes) return refuse(describe(nodes.error()));
  std::ranges::sort(*nodes);
  documents::JobsQuery query{.window = std::move(*window)};
  // Such as SIGNALING, which no job is ever in.
  if (states->empty() && !list_of(call, "state").empty()) query.wanted = [](const JobRecord&) { return false; };
  if (std::ranges::count(*states, JobState::Pending) != 0) {
    states->insert(states->end(), {JobState::Expediting, JobState::SpecialExit, JobState::ReservationDeleted});
  }
  query.request = {{.jobs = std::move(*jobs),
                    .users = list_of(call, "user"),
                    .names = list_of(call, "name"),
                    .partitions = list_of(call, "partition"),
                    .accounts = list_of(call, "account"),
                    .qos = list_of(call, "qos"),
                    .reservations = list_of(call, "reservation"),
                    .nodes = std::move(*nodes),
                    .states = std::move(*states)},
                   shown->hidden};
  query.request.view = shown->view;
  return query;
}

using Write = Result<> (*)(Call&, render::Reply&);

template <Write kWrite>
Result<> serve(Call& call) {
  auto reply = call.reply();
  const auto since = static_cast<Instant>(call.integer("update_time").value_or(0));
  if (since == 0 || call.parameter("cursor")) return kWrite(call, reply);
  const auto pong = call.controller().ask<wire::Pong>(wire::Ping{});
  if (!pong) return fail(pong.error());
  if (pong->last_change >= since) return kWrite(call, reply);
  reply.warnings.push_back({format("Nothing has changed since update_time={}", since), "update_time"});
  return reply.write_blank(call.route->reply(), since);
}

// With kOne, the path names the job.
template <auto kDocument, bool kOne = false>
Result<> jobs(Call& call, render::Reply& reply) {
  auto query = read_jobs_query(call);
  SLUICE_TRY(query);
  query->must_find = kOne;
  if (!kOne) documents::pass_over_unknown_jobs(*query);
  auto written = kDocument(call.controller(), std::move(*query), reply);
  if (written || written.error().code != ErrorCode::InvalidJobId) return written;
  return fail(ErrorCode::InvalidJobId, format("Unable to query JobId={}", text_of(call, "job_id")));
}

Result<> job_layout(Call& call, render::Reply& reply) {
  const auto refs = read_jobs(call);
  if (!refs) return fail(refs.error());
  if (refs->size() != 1) return refuse("job_id must name one job");
  return documents::write_job_layout(call.controller(), refs->front(), reply);
}

Result<> nodes(Call& call, render::Reply& reply) {
  const auto shown = read_flags(call);
  if (!shown) return fail(shown.error());
  auto window = read_window(call);
  SLUICE_TRY(window);
  auto states = render::NodeStateFilter::parse(text_of(call, "state"));
  if (!states) return refuse(format("state has '{}', which is no node's", printable(states.error().detail)));
  const auto named = call.parameter("node_name");
  return documents::write_nodes(call.controller(),
                                {.names = std::string(named.value_or(text_of(call, "name"))),
                                 .partitions = list_of(call, "partition"),
                                 .features = list_of(call, "feature"),
                                 .states = std::move(*states),
                                 .with_hidden = shown->hidden,
                                 .with_future = shown->future,
                                 .must_find = named.has_value(),
                                 .window = std::move(*window)},
                                reply);
}

Result<> partitions(Call& call, render::Reply& reply) {
  const auto shown = read_flags(call);
  if (!shown) return fail(shown.error());
  return documents::write_partitions(call.controller(), text_of(call, "partition_name"), shown->hidden, reply);
}

Result<> reservations(Call& call, render::Reply& reply) {
  return documents::write_reservations(call.controller(), text_of(call, "reservation_name"), reply);
}

Result<> licenses(Call& call, render::Reply& reply) { return documents::write_licenses(call.controller(), "", reply); }

Result<> configuration(Call& call, render::Reply& reply) {
  return documents::write_configuration(call.controller(), reply);
}

Result<> shares(Call& call, render::Reply& reply) {
  return documents::write_shares(call.controller(), {list_of(call, "accounts"), list_of(call, "users")}, false, reply);
}

Result<> pings(Call& call, render::Reply& reply) {
  SLUICE_TRY(documents::write_pings(call.controller(), short_host_name(), reply));
  return {};
}

constexpr Parameter kUpdateTime{"update_time", "List nothing if nothing has changed since this Unix time",
                                Parameter::Type::Integer};
constexpr Parameter kFlags{"flags", "Without ALL, hidden partitions are left out; FUTURE adds such nodes"};
constexpr Parameter kLimit{"limit", "The most rows; `next_cursor` then leads to the rest", Parameter::Type::Integer};
constexpr Parameter kCursor{"cursor", "The `next_cursor` of the page before"};
constexpr Parameter kJobId{"job_id", "A job, an array, some of its tasks or a component: 12, 12_3, 12_[1-4], 12+1"};

constexpr Parameter kOfJobs[] = {
    kUpdateTime,
    kFlags,
    {"job_id", "Only these jobs, with commas between"},
    {"user", "Only these users' jobs"},
    {"account", "Only jobs of these accounts"},
    {"partition", "Only jobs in these partitions"},
    {"state", "Only jobs in these states, as squeue takes them"},
    {"name", "Only jobs with one of these names"},
    {"qos", "Only jobs with one of these qualities of service"},
    {"reservation", "Only jobs in these reservations"},
    {"node", "Only jobs on the nodes of this host list"},
    kLimit,
    kCursor,
};
constexpr Parameter kOfJob[] = {kJobId, kUpdateTime, kFlags, kLimit, kCursor};
constexpr Parameter kOfLayout[] = {kJobId};
constexpr Parameter kOfNodes[] = {
    kUpdateTime,
    kFlags,
    {"name", "Only the nodes of this host list"},
    {"partition", "Only nodes in these partitions"},
    {"state", "Only nodes in these states, as sinfo takes them"},
    {"feature", "Only nodes with one of these features"},
    kLimit,
    kCursor,
};
constexpr Parameter kOfNode[] = {{"node_name", "The node"}, kUpdateTime, kFlags};
constexpr Parameter kOfPartition[] = {{"partition_name", "The partition"}, kUpdateTime, kFlags};
constexpr Parameter kOfReservation[] = {{"reservation_name", "The reservation"}, kUpdateTime};
constexpr Parameter kOfShares[] = {{"accounts", "Only these accounts"}, {"users", "Only these users"}};

using namespace documents;

constexpr Route kListingRoutes[] = {
    {"GET", "/slurm/{version}/jobs", "get_jobs", "List the queue", serve<jobs<write_jobs>>, jobs_reply, kOfJobs},
    {"GET", "/slurm/{version}/jobs/state", "get_jobs_state", "List the states of jobs and array tasks",
     serve<jobs<write_job_states>>, job_states_reply, kOfJobs},
    {"GET", "/slurm/{version}/job/{job_id}", "get_job", "Show a job, or all records of an array or heterogeneous job",
     serve<jobs<write_jobs, true>>, jobs_reply, kOfJob},
    {"GET", "/slurm/{version}/resources/{job_id}", "get_resources", "Show what a running job has of each node",
     serve<job_layout>, job_layout_reply, kOfLayout},
    {"GET", "/slurm/{version}/nodes", "get_nodes", "List nodes", serve<nodes>, nodes_reply, kOfNodes},
    {"GET", "/slurm/{version}/node/{node_name}", "get_node", "Show a node", serve<nodes>, nodes_reply, kOfNode},
    {"GET", "/slurm/{version}/partitions", "get_partitions", "List partitions", serve<partitions>, partitions_reply,
     std::span(kOfPartition).subspan(1)},
    {"GET", "/slurm/{version}/partition/{partition_name}", "get_partition", "Show a partition", serve<partitions>,
     partitions_reply, kOfPartition},
    {"GET", "/slurm/{version}/reservations", "get_reservations", "List reservations", serve<reservations>,
     reservations_reply, std::span(kOfReservation).subspan(1)},
    {"GET", "/slurm/{version}/reservation/{reservation_name}", "get_reservation", "Show a reservation",
     serve<reservations>, reservations_reply, kOfReservation},
    {"GET", "/slurm/{version}/licenses", "get_licenses", "List licenses", serve<licenses>, licenses_reply},
    {"GET", "/slurm/{version}/shares", "get_shares", "List fair shares", serve<shares>, shares_reply, kOfShares},
    {"GET", "/slurm/{version}/ping", "get_ping", "Ask whether the controllers are up", serve<pings>, pings_reply},
    {.method = "GET",
     .path = "/slurm/{version}/conf",
     .operation = "get_conf",
     .summary = "Show the configuration",
     .handle = serve<configuration>,
     .reply = configuration_reply,
     .parameters = std::span(&kUpdateTime, 1),
     .first_version = kFirstWithConfiguration},
};

}  // namespace

std::span<const Route> listing_routes() { return kListingRoutes; }

}  // namespace sluice::api
