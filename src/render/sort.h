// --sort. Each row's keys are worked out once, so that comparing two rows calls no getter.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "render/field.h"

namespace sluice::render {

struct SortKey {
  const FieldInfo* field = nullptr;
  bool descending = false;
};

struct SortOrder {
  std::vector<SortKey> keys;
  std::vector<std::string> unknown;

  // "P,t,-p", or with the fields' names. "#P" stands for `configured_order`, where there is one.
  static SortOrder parse(std::string_view text, const Catalogue& catalogue,
                         const FieldInfo* configured_order = nullptr);

  template <class Row>
  void fill(const Row& row, std::span<Cell> cells) const {
    for (std::size_t at = 0; at < keys.size(); ++at) cells[at] = cell_of(*keys[at].field, row);
  }
  int compare(std::span<const Cell> a, std::span<const Cell> b) const;
};

// The keys of a listing's rows, by position.
class SortTable {
 public:
  template <class Row>
  SortTable(const SortOrder& order, const std::vector<Row>& rows)
      : order_(order), size_(rows.size()), cells_(rows.size() * order.keys.size()) {
    for (std::uint32_t position = 0; position < size_; ++position) update(position, rows[position]);
  }

  template <class Row>
  void update(std::uint32_t position, const Row& row) {
    order_.fill(row, std::span(cells_).subspan(position * order_.keys.size()));
  }
  // Rows with equal keys keep their order.
  bool precedes(std::uint32_t a, std::uint32_t b) const;
  std::vector<std::uint32_t> sorted() const;

 private:
  const SortOrder& order_;
  std::size_t size_;
  std::vector<Cell> cells_;
};

}  // namespace sluice::render
