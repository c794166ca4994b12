#include "render/csv_text.h"

#include <algorithm>

namespace sluice::render {
namespace {

// Spreadsheets pass over blanks and control characters, and some take the full-width signs for the plain ones.
bool starts_formula(std::string_view text) {
  while (!text.empty() && (static_cast<unsigned char>(text[0]) <= ' ' || text[0] == '"')) text.remove_prefix(1);
  if (text.empty() || (text[0] >= '0' && text[0] != '=' && text[0] != '@' && text[0] != '\xef')) return false;
  constexpr std::string_view kSigns[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
  return std::ranges::any_of(kSigns, [&](auto sign) { return text.starts_with(sign); });
}

// In many countries a spreadsheet splits at semicolons, and then may not heed the quotes of a later value.
bool may_split(char c) { return c == ';' || c == '\t' || c == '\n' || c == '\r'; }

}  // namespace

void append_csv(std::string& line, std::string_view text) {
  const bool quoted = std::ranges::any_of(text, [](char c) { return c == ',' || c == '"' || may_split(c); });
  if (quoted) line += '"';
  if (starts_formula(text)) line += '\'';
  if (!quoted) {
    line += text;
    return;
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    line.append(text[at] == '"' ? 2 : 1, text[at]);
    const bool ends_blanks = at + 1 < text.size() && !may_split(text[at + 1]);
    if (may_split(text[at]) && ends_blanks && starts_formula(text.substr(at + 1))) line += '\'';
  }
  line += '"';
}

}  // namespace sluice::render
