// A column that a listing can show. One table of these per record serves -o, -O, sorting and help.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::render {

// What a field yields for one row. Cells sort by number, then by text. A number is only spelled out when it is shown.
class Cell {
 public:
  using Speller = std::string (*)(std::int64_t);

  Cell();
  Cell(std::string text);
  Cell(std::string_view text);
  Cell(const char* text);
  template <std::integral Number>
  Cell(Number number) : Cell(static_cast<std::int64_t>(number), decimal) {}
  Cell(std::int64_t number, Speller speller);
  Cell(std::int64_t rank, std::string text);
  // Sorts n2 before n10.
  static Cell hosts(std::string list);

  // Decides between cells of equal numbers, before their texts do.
  Cell then_by(std::uint32_t number) &&;

  bool is_number() const { return speller_ == decimal; }
  std::string text() &&;
  // Bytes that compare as cells sort, and of which none is the start of another's.
  void append_sort_key(std::string& key) const;

 private:
  static std::string decimal(std::int64_t number);

  std::int64_t number_ = 0;
  Speller speller_ = nullptr;
  std::string text_;
  std::uint32_t second_number_ = 0;
  bool is_hosts_ = false;
};

Cell text_or(std::string_view text, std::string_view if_empty);
// Slurm's mark for a text that is not set.
inline Cell or_null(std::string_view text) { return text_or(text, "(null)"); }
// 0 means "not asked".
Cell count_or(std::uint64_t count, std::string_view if_zero);

struct FieldInfo {
  std::string_view name;  // For -O. Other spellings follow after blanks.
  char letter = 0;        // For -o, if it has one.
  std::string_view header;
  int width = 20;          // Where a format names the field and gives none.
  bool overflows = false;  // A value that is too wide is shown whole.

  constexpr std::string_view first_name() const { return name.substr(0, name.find(' ')); }
  bool is_called(std::string_view word) const;
};

template <class Row>
struct Field : FieldInfo {
  Cell (*get)(const Row&);
};

// A table without its getters, for the code that all records share.
using Catalogue = std::vector<const FieldInfo*>;

template <class AnyField>
Catalogue catalogue_of(std::span<const AnyField> table) {
  Catalogue catalogue;
  catalogue.reserve(table.size());
  for (const auto& field : table) catalogue.push_back(&field);
  return catalogue;
}

// `field` must come from Row's table.
template <class Row>
Cell cell_of(const FieldInfo& field, const Row& row) {
  return static_cast<const Field<Row>&>(field).get(row);
}

const FieldInfo* find_field(const Catalogue& catalogue, char letter);
const FieldInfo* find_field(const Catalogue& catalogue, std::string_view name);
// "%a Account" for each, in four columns.
std::string list_fields(const Catalogue& catalogue);

// The getters of fields whose feature no job can use: they yield what Slurm prints when it is unused.
template <class Row>
Cell always_null(const Row& /*row*/) {
  return "(null)";
}
template <class Row>
Cell always_not_available(const Row& /*row*/) {
  return "N/A";
}
template <class Row>
Cell always_zero(const Row& /*row*/) {
  return 0;
}
template <class Row>
Cell always_blank(const Row& /*row*/) {
  return {};
}

}  // namespace sluice::render
