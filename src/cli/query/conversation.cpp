#include "cli/query/conversation.h"

#include <unistd.h>

#include <vector>

#include "cli/query/common.h"
#include "model/limits.h"

namespace sluice::cli {
namespace {

// Blanks separate words, except between quotes.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : line) {
    const bool separates = quote == 0 && (c == ' ' || c == '\t' || c == '\r');
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (in_word) {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace

int converse(const bool& done, const std::function<int(Words)>& execute) {
  const bool on_terminal = ::isatty(STDIN_FILENO) != 0;
  std::vector<std::string> words;
  int status = 0;
  while (!done) {
    if (on_terminal) print(format("{}: ", program_name()));
    const auto line = read_input_line();
    if (!line) break;
    if (line->size() > kMaxListBytes) {
      print_error(format("a line exceeds {} bytes", kMaxListBytes));
      status = 1;
      continue;
    }
    if (trim(*line).empty() || trim(*line).starts_with('#')) continue;
    if (trim(*line) != "!!") words = words_of(*line);
    if (!words.empty()) status |= execute(words);
  }
  return status;
}

}  // namespace sluice::cli
