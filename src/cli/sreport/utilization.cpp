// The reports of what became of the cluster's time, and of each reservation's.
#include <algorithm>

#include "base/hostlist.h"
#include "cli/sreport/reports.h"
#include "cli/sreport/table.h"

namespace sluice::cli::sreport {
namespace {

bool is_wanted(const Request& request, const Event& reservation) {
  if (!request.names.empty() && std::ranges::count(request.names, to_lower(reservation.name)) == 0) return false;
  const auto& wanted = request.query.filter.nodes;
  if (wanted.empty()) return true;
  return std::ranges::any_of(expand_hostlist(reservation.nodes).value_or(std::vector<std::string>()),
                             [&](const std::string& node) { return std::ranges::binary_search(wanted, node); });
}

}  // namespace

Result<> cluster_utilization(Shell& shell, const Request& request) {
  // Jobs share nodes, so a node's time would count many times.
  const auto is_node = [](const Tres& tres) { return tres.type == TresType::Node; };
  if (std::ranges::any_of(shell.tres, is_node)) {
    return fail("sreport: fatal: the Cluster Utilization report has no TRES node. Please use TRES CPU instead.");
  }
  const auto page = fetch(shell, request, UsageQuery::Subject::Cluster);
  if (!page) return fail(page.error());
  Table table{
      .title = "Cluster Utilization",
      .shows_length = false,
      .fields = "Allocated Cluster Down Idle OverCommitted Planned PlannedDown Reported Reserved TresCount TresName",
      .format =
          format("Cluster,{}Allocated,Down,PlannedDown,Idle,Planned,Reported", shell.names_tres ? "TresName," : "")};
  const bool existed = std::ranges::any_of(page->cluster, [](const ClusterUsage& one) { return one.count != 0; });
  for (std::size_t tres = 0; existed && tres < page->tres.size(); ++tres) {
    if (!is_node(page->tres[tres])) table.lines.push_back({.tres = tres});
  }
  return add_table(shell, request, *page, table);
}

Result<> reservation_utilization(Shell& shell, const Request& request) {
  auto asked = request;
  asked.query.filter = {};
  if (!shell.names_tres) asked.query.tres.clear();
  const auto page = fetch(shell, asked, UsageQuery::Subject::Reservations);
  if (!page) return fail(page.error());
  const auto& time_format = *shell.time_format;
  Table table{.title = "Reservation Utilization",
              .shows_length = false,
              .units = format("Usage reported in {}{}", time_format.unit == 0 ? "" : "TRES ", time_format.title),
              .fields =
                  "Allocated Associations Cluster End Flags Idle Name Nodes ReservationId Start TotalTime TresCount "
                  "TresName TresTime",
              .format = "Cluster,Name,Start,End,TresName,Allocated,Idle",
              .amount_width = 20};
  for (const auto& usage : page->reservations) {
    if (!is_wanted(request, usage.period)) continue;
    for (std::size_t tres = 0; tres < page->tres.size(); ++tres) {
      if (find_count(usage.period.tres, page->tres[tres])) table.lines.push_back({.tres = tres, .reservation = &usage});
    }
  }
  return add_table(shell, request, *page, table);
}

}  // namespace sluice::cli::sreport
