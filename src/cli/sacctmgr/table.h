// sacctmgr's listings.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/spelling.h"
#include "cli/command.h"
#include "cli/sacctmgr/shell.h"

namespace sluice::cli::sacctmgr {

// An empty list wants all.
inline bool is_wanted(const std::vector<std::string>& wanted, std::string_view text) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](const auto& one) { return iequals(one, text); });
}

struct Heading {
  std::string_view spellings;
  std::string_view header;
  int width = 0;  // Negative aligns left.
};

template <class Row>
struct Column : Heading {
  std::function<std::string(const Row&)> get;
};

// The columns that a format names.
class Table {
 public:
  // `headings` are searched in order.
  Result<> choose(const Shell& shell, std::string_view format, const std::vector<const Heading*>& headings);
  const std::vector<std::size_t>& chosen() const { return chosen_; }
  void print_header() const;
  void print_row(const std::vector<std::string>& texts);

 private:
  std::deque<render::FieldInfo> fields_;
  std::vector<std::size_t> chosen_;
  render::Report report_;
  bool with_header_ = true;
  std::string line_;
};

// `each_row` is given a function to call with each row.
template <class Row>
Result<int> print_table(const Shell& shell, std::string_view format, const std::vector<Column<Row>>& columns,
                        auto each_row) {
  std::vector<const Heading*> headings;
  headings.reserve(columns.size());
  for (const auto& column : columns) headings.push_back(&column);
  Table table;
  SLUICE_TRY(table.choose(shell, format, headings));
  table.print_header();
  std::vector<std::string> texts;
  each_row([&](const Row& row) {
    texts.clear();
    for (const auto index : table.chosen()) texts.push_back(columns[index].get(row));
    table.print_row(texts);
  });
  return 0;
}

// In the format that was asked for, or else in `fallback`.
template <class Row>
Result<int> print_rows(const Shell& shell, const Specification& asked, std::string_view fallback,
                       const std::vector<Column<Row>>& columns, const std::vector<Row>& rows) {
  return print_table(shell, asked.format.empty() ? fallback : asked.format, columns, [&](auto print_row) {
    for (const auto& row : rows) print_row(row);
  });
}

}  // namespace sluice::cli::sacctmgr
