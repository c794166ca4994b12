#include <algorithm>
#include <deque>

#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "documents/node_groups.h"
#include "documents/reservations.h"
#include "render/node_fields.h"
#include "render/node_state.h"
#include "render/reservations.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"all", 'a', "", "SINFO_ALL", "include hidden partitions"},
    kClustersOption,
    {"dead", 'd', "", "", "only nodes that do not respond"},
    {"exact", 'e', "", "", "nodes share a line only if their sizes are equal"},
    {"federation", 0, "", "SINFO_FEDERATION", kFederationHelp},
    {"format", 'o', "FORMAT", "SINFO_FORMAT", "columns by letter: %[[.]WIDTH]LETTER"},
    {"Format", 'O', "FIELDS", "SINFO_FORMAT2", "columns by name: NAME[:[.][WIDTH][SUFFIX]],..."},
    {"future", 'F', "", "SINFO_FUTURE", "include nodes in the FUTURE state"},
    {"hide", 0, "", "", "leave out hidden partitions (the default)"},
    {"iterate", 'i', "SECONDS", "", "repeat the listing"},
    kJsonOption,
    {"list-reasons", 'R', "", "", "why nodes are down, drained or failing"},
    {"local", 0, "", "SINFO_LOCAL", kLocalHelp},
    {"long", 'l', "", "", "more columns"},
    {"noconvert", 0, "", "", "show sizes in megabytes (as always)"},
    {"Node", 'N', "", "", "one line for each node in each of its partitions"},
    {"nodes", 'n', "HOSTS", "", "only these nodes"},
    {"noheader", 'h', "", "", "no header"},
    {"partition", 'p', "PARTITIONS", "SINFO_PARTITION", "only these partitions"},
    {"reservation", 'T', "", "", "list reservations instead"},
    {"responding", 'r', "", "", "only nodes that respond"},
    {"sort", 'S', "KEYS", "SINFO_SORT", "order by these letters or names; - reverses one"},
    {"states", 't', "STATES", "", "only nodes in these states: idle,mix or idle&drain or ~idle"},
    {"summarize", 's', "", "", "one line for each partition"},
    {"verbose", 'v', "", "", "say how many records were read"},
    kYamlOption,
    kHelpOption,
    kUsageOption,
    kVersionOption,
};

struct Preset {
  std::string_view option;
  std::string_view layout;
  std::string_view long_layout;
};

// The first whose option is given holds, or else the last.
constexpr Preset kPresets[] = {
    {"summarize", "%#P %.5a %.10l %.16F %N", "%#P %.5a %.10l %.16F %N"},
    {"Node", "%#N %.6D %.#P %6t", "%#N %.6D %.#P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E"},
    {"list-reasons", "%20E %9u %19H %N", "%20E %12U %19H %6t %N"},
    {"", "%#P %.5a %.10l %.6D %.6t %N", "%#P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %.11i %N"},
};

struct Plan {
  wire::ListNodes request;
  std::vector<std::string> partitions;
  render::NodeStateFilter states;
  render::Layout layout;
  render::SortOrder order;
  std::optional<DataOutput> data;
};

Result<Plan> make_plan(const Arguments& arguments, bool with_cluster) {
  Plan plan{.partitions = arguments.list("partition")};
  plan.request.nodes = arguments.value("nodes");
  plan.request.with_hidden = arguments.prefers("all", "hide") || !plan.partitions.empty();
  auto states = render::NodeStateFilter::parse(arguments.value("states"));
  if (!states) {
    return fail(format("Bad state string: \"{}\"\nvalid states: {}", printable(states.error().detail),
                       render::NodeStateFilter::known_states()));
  }
  plan.states = std::move(*states);
  const auto fields = render::node_fields();
  const auto* preset = std::find_if(std::begin(kPresets), std::end(kPresets) - 1,
                                    [&](const Preset& row) { return arguments.has(row.option); });
  const bool is_long = arguments.has("long");
  std::string usual(is_long ? preset->long_layout : preset->layout);
  if (with_cluster && preset->option.empty()) usual.insert(usual.find(' '), " %8V");
  auto layout = read_layout(arguments, fields, usual, !is_long && preset->option.empty());
  if (!layout) return fail(layout.error());
  plan.layout = std::move(*layout);
  plan.order = read_sort(arguments.value("sort", arguments.has("Node") ? "N,R" : "#P,-t"), fields,
                         &render::partition_position_key());
  return plan;
}

void select(const Arguments& arguments, const Plan& plan, wire::NodePage& page) {
  std::erase_if(page.partitions, [&](const auto& partition) {
    return !plan.partitions.empty() && std::ranges::count(plan.partitions, partition.name) == 0;
  });
  const bool with_future = arguments.has("future") || plan.states.asks_for_future();
  const bool only_dead = arguments.has("dead");
  const bool only_responding = arguments.has("responding");
  const bool only_with_reasons = arguments.has("list-reasons") && !arguments.has("states");
  std::erase_if(page.nodes, [&](const NodeView& node) {
    const auto& record = node.record;
    const bool has_reason =
        record.down || record.drain || record.fail || node.invalid_registration || record.reboot != RebootStage::None;
    return (record.future && !with_future) || (node.responding ? only_dead : only_responding) ||
           (only_with_reasons && !has_reason) || !plan.states.passes(node);
  });
}

int list_reservations(Client& client, const Arguments& arguments, const Plan& plan) {
  if (plan.data) {
    auto reply = plan.data->reply();
    const auto written = documents::write_reservations(client, "", reply);
    return written ? 0 : report_call("slurm_load_reservations", written.error());
  }
  const auto list = client.ask<wire::ReservationList>(wire::ListReservations{});
  if (!list) return report_call("slurm_load_reservations", list.error());
  print(list->all.empty() ? "No reservations in the system\n"
                          : render::reservation_table(list->all, !arguments.has("noheader")));
  return 0;
}

int write_data(const Plan& plan, const std::vector<render::NodeGroup>& groups) {
  std::vector<render::NodeGroup> sorted;
  sorted.reserve(groups.size());
  for (const auto position : render::SortTable(plan.order, groups).sorted()) sorted.push_back(groups[position]);
  auto reply = plan.data->reply();
  return documents::write_node_groups(sorted, reply) ? 0 : 1;
}

int list(Client& client, const Arguments& arguments, const Plan& plan, const Clusters& siblings) {
  if (arguments.has("reservation")) return list_reservations(client, arguments, plan);
  auto request = plan.request;
  request.needs_states = request.needs_partitions = true;
  const render::Grouping grouping{.exact = arguments.has("exact"), .per_node = arguments.has("Node")};
  std::deque<wire::NodePage> pages;
  std::vector<render::NodeGroup> groups;
  const auto add = [&](Client& of) {
    auto listed = of.list_nodes(request);
    if (!listed) return report_call("slurm_load_partitions", listed.error());
    auto& page = pages.emplace_back(std::move(*listed));
    if (arguments.has("verbose")) {
      print_notice(format("read {} partitions and {} nodes", page.partitions.size(), page.nodes.size()));
    }
    select(arguments, plan, page);
    auto more = render::group_nodes(page.partitions, page.nodes, plan.layout, grouping, page.cluster_name);
    move_to_end(groups, more);
    return 0;
  };
  int status = add(client);
  if (status != 0) return status;
  for (const auto& sibling : siblings) {
    auto other = client_for(sibling);
    status |= add(other);
  }
  if (plan.data) return write_data(plan, groups) | status;
  auto layout = plan.layout;
  for (const auto& group : groups) layout.fit(group);
  print_heading(arguments, layout, pages.front().cluster_name);
  print_sorted(groups, plan.order, layout);
  return status;
}

Result<int> list_cluster(const Arguments& arguments) {
  auto plan = make_plan(arguments, false);
  if (!plan) return fail(plan.error());
  Client client;
  Clusters siblings;
  if (federation_view(arguments) != wire::FederationView::Local) {
    auto in_view = clusters_in_view(arguments);
    if (!in_view) return report_call("slurm_load_partitions", in_view.error());
    siblings.assign(in_view->begin() + 1, in_view->end());
    const bool is_federated =
        !siblings.empty() || (arguments.has("federation") && in_view->front().federation_index != 0);
    if (is_federated && !arguments.has("format") && !arguments.has("Format")) plan = make_plan(arguments, true);
  }
  auto data = read_data_output(client, arguments);
  SLUICE_TRY(data);
  plan->data = std::move(*data);
  if (plan->data) plan->layout = render::Layout::from_names(documents::kGroupFields, render::node_fields());
  return list(client, arguments, *plan, siblings);
}

Result<int> run(const Arguments& arguments) {
  return repeat_on_clusters(arguments, [&] { return list_cluster(arguments); });
}

std::string fields_help() { return "Fields:\n" + render::list_fields(render::node_fields()); }

constexpr QueryCommand kSinfo{"sinfo [OPTIONS]", kOptions, fields_help, run};
const Command kCommand{"sinfo", [](int argc, char** argv) { return run_query_command(kSinfo, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
