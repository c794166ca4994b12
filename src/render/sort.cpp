#include "render/sort.h"

#include <algorithm>
#include <numeric>
#include <span>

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

void SortOrder::append(const Cell& cell, bool descending, std::string& key) {
  const auto start = key.size();
  cell.append_sort_key(key);
  if (!descending) return;
  for (auto& byte : std::span(key).subspan(start)) byte = static_cast<char>(~byte);
}

bool SortTable::precedes(std::uint32_t a, std::uint32_t b) const {
  const int order = keys_[a].compare(keys_[b]);
  return order != 0 ? order < 0 : a < b;
}

std::vector<std::uint32_t> SortTable::sorted() const {
  std::vector<std::uint32_t> positions(keys_.size());
  std::iota(positions.begin(), positions.end(), 0);
  const auto in_order = [this](auto a, auto b) { return precedes(a, b); };
  if (!std::ranges::is_sorted(positions, in_order)) std::ranges::stable_sort(positions, in_order);
  return positions;
}

}  // namespace sluice::render
