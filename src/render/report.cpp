#include "render/report.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "render/layout.h"

namespace sluice::render {
namespace {

const FieldInfo* find_abbreviated(const Catalogue& catalogue, std::string_view name) {
  if (const auto* exact = find_field(catalogue, name)) return exact;
  const auto found =
      std::ranges::find_if(catalogue, [&](const auto* field) { return istarts_with(field->first_name(), name); });
  return name.empty() || found == catalogue.end() ? nullptr : *found;
}

std::optional<int> parse_width(std::string_view text) {
  const bool left = text.starts_with('-');
  text.remove_prefix(left ? 1 : 0);
  const bool has_digits = !text.empty();
  const auto width = static_cast<int>(take_width(text));
  if (!has_digits || !text.empty()) return std::nullopt;
  return left ? -width : width;
}

std::string_view title_of(const FieldInfo& field) { return field.header.empty() ? field.first_name() : field.header; }

}  // namespace

Result<Report> Report::parse(std::string_view format, const Catalogue& catalogue, ReportStyle style) {
  Report report;
  report.style_ = std::move(style);
  for (const auto item : split(format, ", \t\n")) {
    const auto [name, width_text] = split_once(item, '%');
    const auto width = width_text ? parse_width(*width_text) : std::nullopt;
    const auto fields = iequals(name, "all") ? catalogue : Catalogue{find_abbreviated(catalogue, name)};
    if (fields[0] == nullptr || (width_text && !width)) {
      return fail(sluice::format("Invalid field requested: \"{}\"", printable(fields[0] == nullptr ? name : item)));
    }
    for (const auto* field : fields) report.columns_.push_back({field, width.value_or(field->width)});
  }
  if (report.columns_.empty()) return fail("The format names no field");
  return report;
}

bool Report::shows(std::string_view field_name) const {
  return std::ranges::any_of(columns_, [&](const auto& column) { return column.field->first_name() == field_name; });
}

Catalogue Report::fields() const {
  Catalogue fields;
  for (const auto& column : columns_) fields.push_back(column.field);
  return fields;
}

std::string Report::header() const {
  std::string text;
  for (const auto& column : columns_) append(column, title_of(*column.field), text, "");
  text += '\n';
  if (style_.kind != ReportStyle::Aligned) return text;
  for (const auto& column : columns_) {
    text.append(column.width == 0 ? title_of(*column.field).size() : std::abs(column.width), '-') += ' ';
  }
  return text + '\n';
}

void Report::write_texts(std::span<const std::string> texts, std::string& line) const {
  line.clear();
  for (std::size_t index = 0; index < columns_.size(); ++index) append(columns_[index], texts[index], line, "+");
  line += '\n';
}

void Report::append(const Column& column, std::string_view text, std::string& line, std::string_view cut_mark) const {
  const auto shown = printable(text);
  if (style_.kind == ReportStyle::Aligned) {
    append_aligned(line, shown, column.width == 0 ? shown.size() : std::abs(column.width), column.width > 0, cut_mark);
    line += ' ';
    return;
  }
  line += shown;
  if (style_.kind == ReportStyle::DelimitedWithLast || &column != &columns_.back()) line += style_.delimiter;
}

}  // namespace sluice::render
