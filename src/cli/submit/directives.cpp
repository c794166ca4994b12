#include "cli/submit/directives.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice::cli {
namespace {

// Returns the quote that was left open, or 0.
char split_words(std::string_view text, LineWords& words) {
  char quote = 0;
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    // Each line stands alone, so a backslash that would continue one in a shell means nothing.
    if ((quote == 0 && next == '#') || text.substr(at) == "\\") break;
    if (quote == 0 && (next == ' ' || next == '\t' || next == '\r')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (next == '\\') {
      words.back() += text[++at];
    } else if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
      quote = quote == 0 ? next : '\0';
    } else {
      words.back() += next;
    }
  }
  return quote;
}

// Up to the first line that is neither blank nor a comment.
std::string_view header_of(std::string_view script) {
  std::size_t at = 0;
  while (at < script.size() && script[at] == '#') at = script.find_first_not_of(" \t\r\n", script.find('\n', at));
  return script.substr(0, at);
}

}  // namespace

std::expected<std::vector<LineWords>, Refusal> directive_lines(std::string_view script, std::string_view marker) {
  std::vector<LineWords> lines;
  const auto start = format("\n{}", marker);
  for (auto at = script.find(start); at != std::string_view::npos; at = script.find(start, at + 1)) {
    const auto line = split_once(script.substr(at + start.size()), '\n').before;
    // A comment such as "#PBS_O_WORKDIR is unset" is no directive.
    if (line.starts_with('_')) continue;
    if (const char quote = split_words(line, lines.emplace_back()); quote != 0) {
      const auto number = std::ranges::count(script.substr(0, at), '\n') + 2;
      return std::unexpected(
          Refusal{format("line {}: Unmatched `{}` in [{}]", number, quote, printable(line)), 1, true});
    }
  }
  return lines;
}

std::expected<std::vector<LineWords>, Refusal> read_sbatch_directives(std::string_view script) {
  auto lines = directive_lines(header_of(script), "#SBATCH");
  if (!lines) return lines;
  std::vector<LineWords> components(1);
  for (const auto& words : *lines) {
    const bool separates = !words.empty() && (iequals(words[0], "hetjob") || iequals(words[0], "packjob"));
    if (separates) components.emplace_back();
    components.back().insert(components.back().end(), words.begin() + (separates ? 1 : 0), words.end());
  }
  return components;
}

}  // namespace sluice::cli
