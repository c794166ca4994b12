#include "render/sort.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace sluice::render {

SortOrder SortOrder::parse(std::string_view text, const Catalogue& catalogue, const FieldInfo* configured_order) {
  SortOrder order;
  for (auto item : split(text, ", ")) {
    const auto marks = item.substr(0, item.find_first_not_of("+-#%"));
    item.remove_prefix(marks.size());
    const auto* field = item.size() == 1 ? find_field(catalogue, item[0]) : find_field(catalogue, item);
    if (marks.contains('#') && item == "P") field = configured_order;
    if (field == nullptr) {
      order.unknown.push_back(format("{}{}", marks, item));
    } else if (std::ranges::find(order.keys, field, &SortKey::field) == order.keys.end()) {
      order.keys.push_back({field, marks.contains('-')});
    }
  }
  return order;
}

int SortOrder::compare(std::span<const Cell> a, std::span<const Cell> b) const {
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (const int order = a[at].compare(b[at]); order != 0) return (order < 0) == keys[at].descending ? 1 : -1;
  }
  return 0;
}

bool SortTable::precedes(std::uint32_t a, std::uint32_t b) const {
  const std::span cells(cells_);
  const int order = order_.compare(cells.subspan(a * order_.keys.size()), cells.subspan(b * order_.keys.size()));
  return order != 0 ? order < 0 : a < b;
}

std::vector<std::uint32_t> SortTable::sorted() const {
  std::vector<std::uint32_t> positions(size_);
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, [this](auto a, auto b) { return precedes(a, b); });
  return positions;
}

}  // namespace sluice::render
