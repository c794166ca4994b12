// The tables of sacct and sstat: ruled columns of fixed width, or values between delimiters.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "render/field.h"

namespace sluice::render {

struct ReportStyle {
  enum Kind { Aligned, Delimited, DelimitedWithLast };  // The default, -P and -p.
  Kind kind = Aligned;
  std::string delimiter = "|";
};

// A positive width aligns right, and a negative one left. The header, unless it has one, is the first name.
constexpr FieldInfo report_field(std::string_view name, int width) { return {.name = name, .width = width}; }

class Report {
 public:
  struct Column {
    const FieldInfo* field;
    int width;  // 0: as wide as each value.
  };

  Report() = default;
  Report(std::vector<Column> columns, ReportStyle style) : columns_(std::move(columns)), style_(std::move(style)) {}
  // "JobID,jobn%30,User%-8" or "ALL". A name may be cut short, and then means the first field that it starts. Widths
  // are as for report_field().
  static Result<Report> parse(std::string_view format, const Catalogue& catalogue, ReportStyle style);

  bool shows(std::string_view field_name) const;
  Catalogue fields() const;
  std::string header() const;

  // Replaces `line`, whose memory a long listing uses again.
  template <class Row>
  void write(const Row& row, std::string& line) const {
    line.clear();
    for (const auto& column : columns_) append(column, cell_of(*column.field, row).text(), line, "+");
    line += '\n';
  }
  // The same for a row that is text already.
  void write_texts(std::span<const std::string> texts, std::string& line) const;

 private:
  void append(const Column& column, std::string_view text, std::string& line, std::string_view cut_mark) const;

  std::vector<Column> columns_;
  ReportStyle style_;
};

}  // namespace sluice::render
