#include "confine/container_task.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/text.h"

namespace sluice::confine {
namespace {

std::string in_quotes(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) letter == '\'' ? quoted.append("'\\''") : quoted.append(1, letter);
  return quoted + "'";
}

bool is_plain(std::string_view word) {
  return std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-+:,@").contains(letter);
  });
}

std::optional<std::string> value_of(char letter, const ContainerTask& task, const PatternValues& values) {
  switch (letter) {
    case 'b': return values.bundle;
    case 'e': return values.variables_file;
    case 'j': return std::to_string(task.job);
    case 'm': return task.folder;
    case 'n': return task.node;
    case 'p': return std::to_string(values.pid);
    case 'r': return values.root;
    case 's': return std::to_string(task.step);
    case 't': return std::to_string(task.rank);
    case 'u': return task.user;
    case 'U': return std::to_string(task.uid);
    case 'Z': return task.work_dir;
    default: return std::nullopt;
  }
}

std::string expand(std::string_view pattern, const ContainerTask& task, const PatternValues& values, bool for_shell) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%' || at + 1 == pattern.size()) {
      text += pattern[at];
    } else if (const char letter = pattern[++at]; letter == '@') {
      std::vector<std::string> words(values.command.size());
      std::ranges::transform(values.command, words.begin(), in_quotes);
      text += join(words, " ");
    } else if (const auto value = value_of(letter, task, values)) {
      text += for_shell && !is_plain(*value) ? in_quotes(*value) : *value;
    } else {
      text.append(letter == '%' ? "" : "%").append(1, letter);
    }
  }
  return text;
}

}  // namespace

std::string expand_path(std::string_view pattern, const ContainerTask& task, const PatternValues& values) {
  return expand(pattern, task, values, false);
}

std::string expand_command(std::string_view pattern, const ContainerTask& task, const PatternValues& values) {
  return expand(pattern, task, values, true);
}

}  // namespace sluice::confine
