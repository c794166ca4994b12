#include "render/share_fields.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/text.h"
#include "model/accounts.h"
#include "render/report.h"

namespace sluice::render {
namespace {

using Line = const ShareLine&;

bool is_root(Line l) { return l.row->parent == 0; }

// Formatting a double takes several times as long, and a listing has hundreds of thousands.
Cell decimal(double value) {
  constexpr std::uint64_t kMillion = 1'000'000;
  if (!(value >= 0 && value < 1e9)) return format("{:f}", value);
  const auto halves = static_cast<std::uint64_t>(value * 2 * kMillion);
  const auto millionths = (halves + 1) / 2;
  return std::to_string(millionths / kMillion) + '.' + std::to_string(kMillion + millionths % kMillion).substr(1);
}

Cell with_zeros(Line l, const TresList& list) {
  std::vector<std::string> items;
  items.reserve(l.page->tracked.size());
  for (const auto& tres : l.page->tracked)
    items.push_back(format("{}={}", to_string(tres), find_count(list, tres).value_or(0)));
  return join(items);
}

Cell raw_shares(Line l) {
  if (is_root(l)) return {};
  return l.row->shares == kParentShares ? Cell("parent") : Cell(l.row->shares);
}

Cell level_factor(Line l) {
  return !l.page->fair_tree || is_root(l) || l.row->shares == kParentShares ? Cell() : decimal(l.row->level_factor);
}

constexpr Field<ShareLine> kFields[] = {
    {report_field("Account", -20), [](Line l) { return Cell(std::string(l.depth, ' ') + l.row->account); }},
    {report_field("Cluster", 10), [](Line l) { return Cell(l.cluster); }},
    {report_field("EffectvUsage", 13), [](Line l) { return decimal(l.row->effective_usage); }},
    {report_field("FairShare", 10), [](Line l) { return l.row->user.empty() ? Cell() : decimal(l.row->factor); }},
    {report_field("GrpTRESMins", 30),
     [](Line l) { return Cell(to_string(l.row->tres_limit, TresOrder::ById, TresSizes::Plain)); }},
    {report_field("GrpTRESRaw", 30), [](Line l) { return with_zeros(l, l.row->tres_used); }},
    {report_field("ID", 6), [](Line l) { return Cell(l.row->id); }},
    {report_field("LevelFS", 10), level_factor},
    {report_field("NormShares", 11), [](Line l) { return decimal(l.row->normal_shares); }},
    {report_field("NormUsage", 11), [](Line l) { return is_root(l) ? Cell() : decimal(l.row->normal_usage); }},
    {report_field("Partition", 12), [](Line l) { return Cell(l.row->partition); }},
    {report_field("RawShares", 10), raw_shares},
    {report_field("RawUsage", 11), [](Line l) { return Cell(static_cast<std::int64_t>(l.row->usage + 1e-3)); }},
    {report_field("TRESRunMins", 30), [](Line l) { return with_zeros(l, l.row->tres_running); }},
    {report_field("User", 10), [](Line l) { return Cell(l.row->user); }},
};

}  // namespace

Catalogue share_fields() { return catalogue_of(std::span<const Field<ShareLine>>(kFields)); }

std::vector<ShareLine> as_tree(const SharePage& page, std::string_view cluster) {
  struct Child {
    AssociationId parent = 0;  // 0 if it is not listed.
    const ShareRow* row = nullptr;
  };
  std::vector<Child> children;
  children.reserve(page.rows.size());
  for (const auto& row : page.rows) {
    children.push_back({std::ranges::binary_search(page.rows, row.parent, {}, &ShareRow::id) ? row.parent : 0, &row});
  }
  std::ranges::sort(children, {}, [](const Child& child) {
    const auto& row = *child.row;
    return std::tuple(child.parent, row.user.empty(), std::string_view(row.account), std::string_view(row.user),
                      std::string_view(row.partition));
  });
  std::vector<ShareLine> lines;
  std::vector<ShareLine> to_visit;
  const auto visit_later = [&](AssociationId parent, std::size_t depth) {
    for (const auto& child : std::ranges::equal_range(children, parent, {}, &Child::parent) | std::views::reverse)
      to_visit.push_back({child.row, &page, cluster, depth});
  };
  for (visit_later(0, 0); !to_visit.empty();) {
    const auto line = lines.emplace_back(to_visit.back());
    to_visit.pop_back();
    if (line.row->user.empty()) visit_later(line.row->id, line.depth + 1);
  }
  return lines;
}

}  // namespace sluice::render
