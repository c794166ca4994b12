#include "steps/line_labeller.h"

#include "base/text.h"

namespace sluice::steps {

LineLabeller::LineLabeller(std::uint32_t rank, std::uint32_t tasks)
    : label_(format("{:{}}: ", rank, std::to_string(tasks == 0 ? 0 : tasks - 1).size())) {}

void LineLabeller::add(std::string_view bytes, std::string& out) {
  const auto last_newline = bytes.rfind('\n');
  if (last_newline != std::string_view::npos) {
    flush(out, false);
    emit(bytes.substr(0, last_newline + 1), out);
    bytes.remove_prefix(last_newline + 1);
  }
  if (partial_.size() + bytes.size() <= kLongestLine) {
    partial_ += bytes;
    return;
  }
  flush(out, false);
  emit(bytes, out);
}

void LineLabeller::flush(std::string& out, bool final) {
  emit(partial_, out);
  partial_.clear();
  if (final && mid_line_) emit("\n", out);
}

void LineLabeller::emit(std::string_view text, std::string& out) {
  if (label_.empty()) {
    out += text;
    return;
  }
  while (!text.empty()) {
    const auto newline = text.find('\n');
    const auto line = text.substr(0, newline == std::string_view::npos ? newline : newline + 1);
    if (!mid_line_) out += label_;
    out += line;
    mid_line_ = newline == std::string_view::npos;
    text.remove_prefix(line.size());
  }
}

}  // namespace sluice::steps
