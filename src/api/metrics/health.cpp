#include "documents/health.h"

#include <algorithm>

#include "api/metrics/families.h"
#include "base/text.h"

namespace sluice::api {
namespace {

struct NodeCount {
  std::string_view name;
  std::string_view help;
  std::uint32_t NodeCare::* count;
};

constexpr NodeCount kCounts[] = {
    {"sluice_node_holds_total", "Holds that were put on the node", &NodeCare::holds_put},
    {"sluice_node_cures_total", "Cures that were tried on the node", &NodeCare::cures_tried},
    {"sluice_node_cures_worked_total", "Those after which it returned", &NodeCare::cures_worked},
};

void write_checks(Exposition& out, const wire::HealthListing& listing) {
  out.gauge("sluice_check_nodes", "Nodes by what the check last found");
  for (const auto& view : listing.checks) {
    const auto others = view.nodes - view.passing - view.failing - view.erring;
    const std::pair<std::string_view, std::uint32_t> counts[] = {
        {"passed", view.passing}, {"failed", view.failing}, {"error", view.erring}, {"other", others}};
    for (const auto& [outcome, count] : counts) {
      out.sample(count, format("{},{}", label("check", view.check.name()), label("outcome", outcome)));
    }
  }
  out.gauge("sluice_check_broken", "Whether the check fails on too many nodes to be believed");
  for (const auto& view : listing.checks) out.sample(view.distrusted ? 1 : 0, label("check", view.check.name()));
  out.gauge("sluice_healing_nodes", "Nodes that are being cured").sample(listing.healing);
  out.gauge("sluice_healing_nodes_max", "MaxHealing").sample(listing.max_healing);
}

void write_nodes(Exposition& out, const wire::HealthListing& listing) {
  out.gauge("sluice_node_hold_seconds", "How long the hold has lasted");
  for (const auto& node : listing.nodes) {
    for (const auto& hold : node.care.holds) {
      out.sample(std::max<Seconds>(listing.time - hold.since, 0),
                 format("{},{},{}", label("node", node.standing.name), label("owner", hold.owner),
                        label("cause", hold.cause)));
    }
  }
  out.gauge("sluice_node_cure_info", "The cure that the node gets");
  for (const auto& node : listing.nodes) {
    if (const auto& treatment = node.care.treatment) {
      out.sample(1, format("{},{},{}", label("node", node.standing.name), label("cure", cure_name(treatment->cure)),
                           label("stage", stage_name(treatment->stage))));
    }
  }
  for (const auto& [name, help, count] : kCounts) {
    out.counter(name, help);
    for (const auto& node : listing.nodes) out.sample(node.care.*count, label("node", node.standing.name));
  }
}

}  // namespace

void write_health(Exposition& out, const Call& call, bool with_nodes) {
  // As with the other series of nodes, what PrivateData hides is left out.
  const auto listing = documents::read_health(call.controller(), {.for_metrics = true});
  if (!listing) return;
  write_checks(out, *listing);
  if (with_nodes) write_nodes(out, *listing);
}

}  // namespace sluice::api
