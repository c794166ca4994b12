#include "cli/submit/help.h"

#include <utility>

#include "base/text.h"

namespace sluice::cli {
namespace {

constexpr std::size_t kLineWidth = 79;

std::string_view synopsis(Takers command) {
  if (command == kSbatch) return "Usage: sbatch [OPTIONS(0)...] [ : [OPTIONS(N)...]] script(0) [args(0)...]\n";
  if (command == kSalloc) return "Usage: salloc [OPTIONS(0)...] [ : [OPTIONS(N)]] [command(0) [args(0)...]]\n";
  return "Usage: srun [OPTIONS(0)... [executable(0) [args(0)...]]] [ : [OPTIONS(N)...]] executable(N) [args(N)...]\n";
}

}  // namespace

std::string help_text(Takers command, std::span<const OptionSyntax* const> options) {
  auto text = format("{}\n", synopsis(command));
  for (const auto* option : options) {
    if (option->help.empty()) continue;
    const auto letter = option->letter == 0 ? "" : format("-{},", option->letter);
    text += format("  {:3} {:28} {}\n", letter, long_form(*option), option->help);
  }
  return text;
}

std::string usage_text(Takers command, std::span<const OptionSyntax* const> options) {
  std::string text(synopsis(command));
  std::string line;
  for (const auto* option : options) {
    if (option->help.empty()) continue;
    const auto entry = format(" [{}]", long_form(*option));
    if (line.size() + entry.size() > kLineWidth) text += std::exchange(line, {}) + '\n';
    line += entry;
  }
  return text + line + '\n';
}

}  // namespace sluice::cli
