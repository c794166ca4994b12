#include "render/details.h"

#include "base/text.h"

namespace sluice::render {

DetailWriter& DetailWriter::put(std::string_view separator, std::string_view key, Cell value) {
  if (!text_.empty()) text_ += separator;
  text_.append(key).append("=").append(printable(std::move(value).text()));
  return *this;
}

DetailWriter& DetailWriter::add(std::string_view key, Cell value) { return put(" ", key, std::move(value)); }

DetailWriter& DetailWriter::line(std::string_view key, Cell value) {
  return put(one_line_ ? " " : "\n   ", key, std::move(value));
}

DetailWriter& DetailWriter::line_if_set(std::string_view key, std::string_view value) {
  return value.empty() ? *this : line(key, value);
}

std::string DetailWriter::finish() { return std::move(text_.append(one_line_ ? "\n" : "\n\n")); }

}  // namespace sluice::render
