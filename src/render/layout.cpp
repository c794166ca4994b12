#include "render/layout.h"

#include <algorithm>

#include "base/text.h"

namespace sluice::render {
namespace {

constexpr std::size_t kLeastFittedWidth = 9;
constexpr std::size_t kMaxContinuationBytes = 3;

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

Column take_shape(std::string_view& text) {
  Column column;
  column.right_aligned = take(text, '.');
  column.width = take_width(text);
  return column;
}

Layout every_letter(const Catalogue& catalogue) {
  Layout layout;
  for (const char letter : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    if (const auto* field = find_field(catalogue, letter)) layout.columns.push_back({.field = field, .suffix = "|"});
  }
  layout.columns.back().suffix.clear();
  return layout;
}

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

}  // namespace

std::size_t take_width(std::string_view& text) {
  std::size_t width = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    width = std::min(width * 10 + static_cast<std::size_t>(text[0] - '0'), kMaxColumnWidth);
  }
  return width;
}

void append_aligned(std::string& line, std::string_view text, std::size_t width, bool right_aligned,
                    std::string_view cut_mark) {
  if (text.size() <= width || cut_mark.size() > width) cut_mark = {};
  if (text.size() > width) {
    const auto room = width - cut_mark.size();
    auto end = room;
    while (end > 0 && room - end < kMaxContinuationBytes && continues_a_character(text[end])) --end;
    text = text.substr(0, end);
  }
  const auto padding = width - text.size() - cut_mark.size();
  if (right_aligned) line.append(padding, ' ');
  line.append(text).append(cut_mark);
  if (!right_aligned) line.append(padding, ' ');
}

Layout Layout::from_letters(std::string_view format, const Catalogue& catalogue) {
  if (iequals(format, "%all")) return every_letter(catalogue);
  Layout layout;
  while (true) {
    auto& literal = layout.columns.empty() ? layout.prefix : layout.columns.back().suffix;
    const auto [text, after] = split_once(format, '%');
    literal += text;
    if (!after) return layout;
    format = *after;
    if (format.empty() || take(format, '%')) {
      literal += '%';
      continue;
    }
    auto rest = format;
    auto column = take_shape(rest);
    if (take(rest, '#')) {
      column.sizing = Sizing::Fitted;
      column.width = kLeastFittedWidth;
    }
    column.field = rest.empty() ? nullptr : find_field(catalogue, rest[0]);
    if (column.field == nullptr) {
      layout.unknown.emplace_back(rest.empty() ? format : rest.substr(0, 1));
      literal += '%';
    } else {
      format = rest.substr(1);
      layout.columns.push_back(std::move(column));
    }
  }
}

Layout Layout::from_names(std::string_view format, const Catalogue& catalogue) {
  if (iequals(format, "all")) return every_letter(catalogue);
  Layout layout;
  for (const auto item : split(format)) {
    auto [name, shape] = split_once(item, ':');
    const auto* field = find_field(catalogue, trim(name));
    if (field == nullptr) {
      layout.unknown.emplace_back(name);
      continue;
    }
    auto column =
        shape ? take_shape(*shape) : Column{.width = static_cast<std::size_t>(field->width), .sizing = Sizing::Spaced};
    column.field = field;
    column.suffix = shape.value_or("");
    layout.columns.push_back(std::move(column));
  }
  return layout;
}

bool Layout::shows(std::string_view field_name) const {
  return std::ranges::any_of(columns, [&](const auto& column) { return column.field->first_name() == field_name; });
}

std::string Layout::header() const {
  auto line = prefix;
  for (const auto& column : columns) append(column, column.field->header, false, line);
  return line + '\n';
}

void Layout::widen(Column& column, std::string_view text) {
  column.width = std::max(column.width, printable(text).size());
}

void Layout::append(const Column& column, std::string_view text, bool overflows, std::string& line) {
  const bool is_plain = std::ranges::none_of(text, [](unsigned char byte) { return byte < ' ' || byte >= 0x7f; });
  const auto escaped = is_plain ? std::string() : printable(text);
  const std::string_view shown = is_plain ? text : escaped;
  auto width = column.width == 0 || overflows ? std::max(shown.size(), column.width) : column.width;
  if (column.sizing == Sizing::Spaced) width = std::max(width, shown.size() + 1);
  append_aligned(line, shown, width, column.right_aligned);
  line += column.suffix;
}

}  // namespace sluice::render
