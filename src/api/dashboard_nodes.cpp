// The map of nodes, and the plan.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "api/dashboard.h"
#include "api/routes.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "documents/jobs.h"
#include "render/node_state.h"

namespace sluice::api {
namespace {

using namespace render;

// docs/dashboard.md states it.
constexpr std::size_t kMaxPlannedJobs = 50'000;

struct ShownNode {
  const NodeView& view;
  std::vector<std::string_view> partitions;
  std::string_view unit;
};

// The nodes that the caller may see. It refers into `page`.
class NodeTable {
 public:
  explicit NodeTable(const wire::NodePage& page) {
    nodes.reserve(page.nodes.size());
    for (const auto& view : page.nodes) {
      by_name_.emplace(view.config.name, nodes.size());
      nodes.push_back({view});
    }
    for (const auto& partition : page.partitions) {
      for (const auto at : positions(partition.node_list)) nodes[at].partitions.emplace_back(partition.name);
    }
  }

  // Ascending.
  std::vector<std::uint32_t> positions(std::string_view host_list) const {
    std::vector<std::uint32_t> all;
    for (const auto& name : expand_hostlist(host_list).value_or(std::vector<std::string>())) {
      if (const auto found = by_name_.find(name); found != by_name_.end()) all.push_back(found->second);
    }
    std::ranges::sort(all);
    return all;
  }

  // The first and the last of each run of positions.
  std::vector<std::uint32_t> ranges(std::string_view host_list) const {
    std::vector<std::uint32_t> bounds;
    for (const auto at : positions(host_list)) {
      if (bounds.empty() || bounds.back() + 1 < at) bounds.insert(bounds.end(), {at, at});
      bounds.back() = at;
    }
    return bounds;
  }

  std::vector<ShownNode> nodes;

 private:
  std::unordered_map<std::string_view, std::uint32_t> by_name_;
};

// Of "gpu:a100:2(IDX:0,2),scratch:5".
std::uint64_t gpus_in(std::string_view described) {
  std::uint64_t gpus = 0;
  for (const auto piece : split(described)) {
    const auto item = split_once(piece, '(').before;
    if (split_once(item, ':').before == kGpu) gpus += parse_gres_count(item.substr(item.rfind(':') + 1)).value_or(1);
  }
  return gpus;
}

const Object<std::vector<ShownNode>>& nodes_schema() {
  using N = const ShownNode&;
  static const Object<ShownNode> node{
      "brief_node",
      {
          {"name", "Its name", [](N n) -> auto& { return n.view.config.name; }},
          {"state", "As scontrol shows it", [](N n) { return complete_state(n.view); }},
          {"partitions", "Those that it is in", [](N n) -> auto& { return n.partitions; }},
          {"unit", "Its leaf switch or its block", [](N n) { return n.unit; }},
          {"cpus", "Its CPUs", [](N n) { return n.view.config.cpus; }},
          {"allocated_cpus", "Those that jobs hold", [](N n) { return n.view.allocated_cpus; }},
          {"memory", "Its megabytes", [](N n) { return n.view.config.memory; }},
          {"allocated_memory", "Those that jobs hold", [](N n) { return n.view.allocated_memory; }},
          {"gpus", "Its GPUs", [](N n) { return gpus_in(n.view.config.gres); }},
          {"allocated_gpus", "Those that jobs hold", [](N n) { return gpus_in(n.view.gres_used); }},
          {"load", "Its load average", [](N n) { return n.view.health.load_hundredths / 100.0; }},
          {"features", "Its features", [](N n) -> auto& { return n.view.config.features; }},
          {"reason", "Why it is down or drained", [](N n) -> auto& { return n.view.record.reason; }},
          {"reason_user", "Who said so", [](N n) -> auto& { return n.view.record.reason_user; }},
          {"reason_time", "When, or 0", [](N n) { return n.view.record.reason_time; }},
      }};
  static const Object<std::vector<ShownNode>> schema{
      "node_map_resp", {{"nodes", "The nodes", node, [](const std::vector<ShownNode>& all) -> auto& { return all; }}}};
  return schema;
}

Result<> get_node_map(Call& call) {
  const auto page = call.controller().list_nodes({.needs_states = true});
  SLUICE_TRY(page);
  const auto units = call.controller().ask<wire::TopologyUnits>(wire::ShowTopology{});
  SLUICE_TRY(units);
  NodeTable table(*page);
  for (const auto& unit : units->all) {
    if (unit.level != 0) continue;
    for (const auto at : table.positions(unit.nodes)) table.nodes[at].unit = unit.name;
  }
  return call.reply().write(nodes_schema(), table.nodes);
}

struct Planned {
  JobRow row;
  std::vector<std::uint32_t> ranges;
  bool whole_nodes = false;
};

bool takes_whole_nodes(const JobRow& row, const std::vector<PartitionConfig>& partitions) {
  const auto partition = std::ranges::find(partitions, split_once(row.partition, ',').before, &PartitionConfig::name);
  return row.asked.sharing == Sharing::Exclusive || row.asked.sharing == Sharing::ExclusiveTopo ||
         (partition != partitions.end() && partition->over_subscribe == OverSubscribe::Exclusive);
}

struct Reserved {
  const Reservation& reservation;
  std::vector<std::uint32_t> ranges;
};

struct Plan {
  const std::vector<ShownNode>& nodes;
  Each<Planned> jobs;
  std::vector<Reserved> reservations;
  bool cut_short = false;
};

const Object<Plan>& plan_schema() {
  constexpr std::string_view kRanges = "Its nodes, as pairs of a first and a last index into the plan's";
  using N = const ShownNode&;
  static const Object<ShownNode> node{
      "plan_node",
      {
          {"name", "Its name", [](N n) -> auto& { return n.view.config.name; }},
          {"cpus", "Its CPUs", [](N n) { return n.view.config.cpus; }},
          {"out_of_service", "Whether it takes no new work", [](N n) { return is_out_of_service(n.view); }},
          {"partitions", "Those that it is in", [](N n) -> auto& { return n.partitions; }},
      }};
  static const Object<Planned> job{
      "plan_job",
      {
          {"job", "The job", brief_job_schema(), [](const Planned& p) -> auto& { return p.row; }},
          {"ranges", kRanges, [](const Planned& p) -> auto& { return p.ranges; }},
          {"whole_nodes", "Whether it or its partition asks for them", [](const Planned& p) { return p.whole_nodes; }},
      }};
  using R = const Reserved&;
  static const Object<Reserved> reservation{
      "plan_reservation",
      {
          {"name", "Its name", [](R r) -> auto& { return r.reservation.name; }},
          {"start_time", "When its present or next period begins", [](R r) { return r.reservation.period.begin; }},
          {"end_time", "When that ends, or 0", [](R r) { return finite(r.reservation.period.end); }},
          {"maintenance", "Whether it is for maintenance",
           [](R r) { return r.reservation.has(ReservationFlag::Maintenance); }},
          {"nodes", "Its nodes", [](R r) -> auto& { return r.reservation.nodes; }},
          {"ranges", kRanges, [](R r) -> auto& { return r.ranges; }},
      }};
  using P = const Plan&;
  static const Object<Plan> schema{
      "plan_resp",
      {
          {"nodes", "The nodes", node, [](P p) -> auto& { return p.nodes; }},
          {"reservations", "The reservations", reservation, [](P p) -> auto& { return p.reservations; }},
          {"jobs", "Those that run, and those that have been promised nodes", job, [](P p) -> auto& { return p.jobs; }},
          {"cut_short", "Whether there are more jobs", [](P p) { return p.cut_short; }},
      }};
  return schema;
}

Result<> get_plan(Call& call) {
  auto& controller = call.controller();
  const auto page = controller.list_nodes({.needs_states = true});
  SLUICE_TRY(page);
  const auto reservations = controller.ask<wire::ReservationList>(wire::ListReservations{});
  SLUICE_TRY(reservations);
  const NodeTable table(*page);
  Plan plan{table.nodes};
  plan.reservations.reserve(reservations->all.size());
  for (const auto& view : reservations->all) {
    plan.reservations.push_back({view.reservation, table.ranges(view.reservation.nodes)});
  }
  plan.jobs = [&](const Emit<Planned>& emit) {
    const auto context = brief_job_context();
    std::size_t count = 0;
    const auto visit = [&](const JobView& view, const wire::JobPage&) -> Result<bool> {
      const auto& nodes = is_active(view.job->state) ? view.job->allocation.node_list : view.expected_nodes;
      if (nodes.empty()) return true;
      plan.cut_short = ++count > kMaxPlannedJobs;
      if (plan.cut_short) return false;
      const JobRow row(view, context);
      SLUICE_TRY(emit({row, table.ranges(nodes), takes_whole_nodes(row, page->partitions)}));
      return true;
    };
    const JobFilter filter{.states = {JobState::Pending, JobState::Running, JobState::Suspended}};
    return documents::for_each_job(controller, {.request = {.filter = filter}}, visit);
  };
  return call.reply().write(plan_schema(), plan);
}

constexpr Route kNodePageRoutes[] = {
    {.method = "GET",
     .path = "/sluice/v1/nodes",
     .operation = "get_node_map",
     .summary = "The nodes in brief, with their places in the topology",
     .handle = get_node_map,
     .reply = untyped<nodes_schema>},
    {.method = "GET",
     .path = "/sluice/v1/plan",
     .operation = "get_plan",
     .summary = "Running jobs, planned starts and reservations, with their nodes",
     .handle = get_plan,
     .reply = untyped<plan_schema>},
};

}  // namespace

std::span<const Route> dashboard_node_routes() { return kNodePageRoutes; }

}  // namespace sluice::api
