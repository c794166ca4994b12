// The formats of squeue and sinfo (-o and -O), and the lines that they give.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "render/field.h"

namespace sluice::render {

// A larger width is read as this one.
constexpr std::size_t kMaxColumnWidth = 65'535;

enum class Sizing {
  Exact,   // Pads and cuts. Width 0 does neither.
  Spaced,  // Pads, never cuts, and ends in a blank.
  Fitted,  // "%#P": as wide as the longest value, once Layout::fit() has seen it.
};

struct Column {
  const FieldInfo* field = nullptr;
  std::size_t width = 0;
  bool right_aligned = false;
  Sizing sizing = Sizing::Exact;
  std::string suffix;
};

struct Layout {
  std::string prefix;
  std::vector<Column> columns;
  std::vector<std::string> unknown;  // The letters or names that no field has.

  // "%.18i %9P|%j". A specification that is not understood stays in the line as text.
  static Layout from_letters(std::string_view format, const Catalogue& catalogue);
  // "JobID:.18,Partition:9|,Name"
  static Layout from_names(std::string_view format, const Catalogue& catalogue);

  bool shows(std::string_view field_name) const;
  std::string header() const;

  template <class Row>
  void fit(const Row& row) {
    for (auto& column : columns) {
      if (column.sizing == Sizing::Fitted) widen(column, cell_of(*column.field, row).text());
    }
  }

  // Replaces `line`, whose memory a long listing uses again.
  template <class Row>
  void write(const Row& row, std::string& line) const {
    line = prefix;
    for (const auto& column : columns)
      append(column, cell_of(*column.field, row).text(), column.field->overflows, line);
    line += '\n';
  }

 private:
  static void widen(Column& column, std::string_view text);
  static void append(const Column& column, std::string_view text, bool overflows, std::string& line);
};

// Appends exactly `width` bytes. It never cuts inside a UTF-8 character, and `cut_mark` ends a text that was cut.
void append_aligned(std::string& line, std::string_view text, std::size_t width, bool right_aligned,
                    std::string_view cut_mark = {});
// Takes the digits from the start of `text`.
std::size_t take_width(std::string_view& text);

}  // namespace sluice::render
