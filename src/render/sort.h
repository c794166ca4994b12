// --sort. Each row's keys are worked out once, as bytes, so that comparing two rows calls no getter.
#pragma once

#include <cstdint>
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

  // Replaces `key`, whose memory a long listing uses again.
  template <class Row>
  void write_key(const Row& row, std::string& key) const {
    key.clear();
    for (const auto& one : keys) append(cell_of(*one.field, row), one.descending, key);
  }

 private:
  static void append(const Cell& cell, bool descending, std::string& key);
};

// The keys of a listing's rows, by position.
class SortTable {
 public:
  explicit SortTable(const SortOrder& order) : order_(order) {}
  template <class Row>
  SortTable(const SortOrder& order, const std::vector<Row>& rows) : order_(order) {
    keys_.reserve(rows.size());
    for (const auto& row : rows) add(row);
  }

  template <class Row>
  void add(const Row& row) {
    order_.write_key(row, scratch_);
    keys_.push_back(scratch_);
  }
  template <class Row>
  void update(std::uint32_t position, const Row& row) {
    order_.write_key(row, keys_[position]);
  }
  // Rows with equal keys keep their order.
  bool precedes(std::uint32_t a, std::uint32_t b) const;
  std::vector<std::uint32_t> sorted() const;

 private:
  const SortOrder& order_;
  std::vector<std::string> keys_;
  std::string scratch_;
};

}  // namespace sluice::render
