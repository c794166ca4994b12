#include "scheduler/census.h"

#include <algorithm>
#include <map>

#include "scheduler/share_fit.h"
#include "scheduler/terms.h"

namespace sluice::scheduler {
namespace {

// About a millisecond.
constexpr std::uint32_t kMaxNodesExamined = 2000;

}  // namespace

NodeRanges suitable_nodes(const Demand& demand) {
  // Alternatives that share a node share its whole span.
  std::map<Position, Span> spans;
  for (const auto& alternative : demand.shape->alternatives) {
    for (const auto& span : alternative.nodes.spans) spans.emplace(span.first, span);
  }
  NodeRanges nodes;
  Position end = 0;
  for (auto [first, span] : spans) {
    span.first = std::max(first, end);
    if (span.first >= span.end || !ShareFit(*demand.shape, *span.type, demand.memory).fits_idle_node()) continue;
    nodes.push_back(span);
    end = span.end;
  }
  return nodes;
}

NodeCensus take_census(const Ledger& ledger, const Demand& demand, View view) {
  const auto& shape = *demand.shape;
  if (shape.terms) view = on_terms(ledger, *shape.terms, view);
  auto nodes = suitable_nodes(demand);
  if (view.booking != nullptr && !view.booking->is_open()) nodes = nodes.only(view.booking->nodes);
  // Without a begin it meets no reservation, and in first place no promise.
  const View beside_running_jobs{.basis = View::Basis::Present, .user = view.user, .rank = {.tier = kUnlimited}};
  NodeCensus census{.suitable = nodes.size()};
  std::uint32_t examined = 0;
  for (const auto& span : nodes.spans) {
    for (auto node = span.first; node < span.end; ++node) census.unavailable += ledger.usable(node) ? 0 : 1;
    const ShareFit fit(shape, *span.type, demand.memory);
    auto examine = [&](Position node) {
      if (++examined > kMaxNodesExamined) return false;
      if (fit.capacity(ledger.room(node, view, shape.manners)).tasks > 0) {
        ++census.free;
      } else if (fit.capacity(ledger.room(node, beside_running_jobs, shape.manners)).tasks > 0) {
        ++census.kept;
      }
      return true;
    };
    const auto need = shape.manners.jobs_per_cpu > 1 ? Need{} : fit.need();
    if (!ledger.index().scan(span, need, examine, ledger.index().root())) census.cut_short = true;
  }
  return census;
}

}  // namespace sluice::scheduler
