#include "cli/health/health_text.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/time.h"
#include "documents/health.h"
#include "documents/node_standing.h"
#include "render/node_state.h"

namespace sluice::cli {
namespace {

using Row = std::vector<std::string>;

// Each column is as wide as its widest cell.
std::string table_of(const std::vector<Row>& rows, std::string_view indent = {}) {
  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) line += format("{:{}}", printable(row[at]), widths[at] + 2);
    text += format("{}{}\n", indent, trim(line));
  }
  return text;
}

std::string or_dash(std::string text) { return text.empty() ? "-" : std::move(text); }
std::string state_of(const CareView& node) { return render::long_state(documents::view_of(node.standing)); }

std::string describe_checks(const wire::HealthListing& listing) {
  if (listing.checks.empty()) return "No check is configured.\n";
  std::vector<Row> rows{{"CHECK", "TYPE", "WHEN", "NODES", "PASSED", "FAILED", "ERRORS", "CONDITION"}};
  for (const auto& view : listing.checks) {
    const auto& check = view.check;
    rows.push_back({check.name(),
                    check.gates                       ? "gate"
                    : check.kind == CheckKind::Active ? "active"
                                                      : "passive",
                    or_dash(join(documents::occasions_of(check))), std::to_string(view.nodes),
                    std::to_string(view.passing), std::to_string(view.failing), std::to_string(view.erring),
                    std::string(documents::condition_of(view))});
  }
  return table_of(rows);
}

void add_rows(const CareView& node, std::vector<Row>& rows) {
  const auto& treatment = node.care.treatment;
  const auto& holds = node.care.holds;
  const auto first = rows.size();
  for (const auto& hold : holds) {
    const bool is_treated = treatment && treatment->owner == hold.owner;
    rows.push_back({node.standing.name, state_of(node), hold.owner, hold.cause,
                    is_treated ? format("{}/{}", cure_name(treatment->cure), stage_name(treatment->stage)) : "-",
                    hold.reason});
  }
  for (const auto& finding : node.care.findings) {
    const bool is_bad = finding.outcome == CheckOutcome::Failed || finding.outcome == CheckOutcome::Error;
    if (!is_bad || std::ranges::count(holds, "check:" + finding.check, &NodeHold::owner) != 0) continue;
    rows.push_back(
        {node.standing.name, state_of(node), "-", "-", "-", format("{}: {}", finding.check, finding.message)});
  }
  if (rows.size() == first) rows.push_back({node.standing.name, state_of(node), "-", "-", "-", node.standing.reason});
}

std::string section(std::string_view title, const std::vector<Row>& rows) {
  return rows.empty() ? "" : format("{}:\n{}", title, table_of(rows, "  "));
}

std::string describe_node(const CareView& node) {
  std::vector<Row> holds;
  std::vector<Row> findings;
  std::vector<Row> history;
  holds.reserve(node.care.holds.size());
  findings.reserve(node.care.findings.size());
  history.reserve(node.care.history.size());
  for (const auto& hold : node.care.holds) {
    holds.push_back({format_instant(hold.since), hold.owner, "cause " + hold.cause, hold.reason});
  }
  for (const auto& finding : node.care.findings) {
    findings.push_back({format_instant(finding.since, "-"), finding.check,
                        format("{}{}", outcome_name(finding.outcome), finding.due != 0 ? ", due" : ""),
                        finding.message});
  }
  for (const auto& event : node.care.history) history.push_back({format_instant(event.time), event.text});
  const auto& reason = node.standing.reason;
  return format("Node {} is {}{}{}.\nOutlook: {}.\n{}{}{}{}", node.standing.name, state_of(node),
                reason.empty() ? "" : ": ", printable(reason), printable(node.outlook),
                node.machine.empty() ? "" : format("Machine: {}\n", printable(node.machine)), section("Holds", holds),
                section("Checks", findings), section("History", history));
}

}  // namespace

std::string describe_cluster_health(const wire::HealthListing& listing) {
  std::vector<Row> rows{{"NODE", "STATE", "HOLD", "CAUSE", "CURE", "REASON"}};
  for (const auto& node : listing.nodes) add_rows(node, rows);
  auto text =
      format("{}\n{}", describe_checks(listing), rows.size() > 1 ? table_of(rows) : "No node needs attention.\n");
  if (!listing.rules.empty())
    text += format("\nHealing {} of at most {} at a time.\n", listing.healing, listing.max_healing);
  return text;
}

std::string describe_node_health(const wire::HealthListing& listing) {
  std::vector<std::string> nodes(listing.nodes.size());
  std::ranges::transform(listing.nodes, nodes.begin(), describe_node);
  return join(nodes, "\n");
}

std::string describe_runs(const CheckView& view) {
  std::vector<Row> rows{{"JOBID", "NODES", "OUTCOME", "SUBMITTED", "ENDED", "MESSAGE"}};
  for (const auto& run : documents::runs_of(view)) {
    rows.push_back({run.job != 0 ? std::to_string(run.job) : "-", run.nodes, std::string(outcome_name(run.outcome)),
                    format_instant(run.submit_time), format_instant(run.end_time, "-"), run.message});
  }
  return table_of(rows) + (view.next_run != 0 ? format("The next run is at {}.\n", format_instant(view.next_run)) : "");
}

}  // namespace sluice::cli
