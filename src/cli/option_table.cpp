#include "cli/option_table.h"

#include <algorithm>
#include <utility>

#include "cli/command.h"

namespace sluice::cli {
namespace {

// getopt_long returns this plus the row's position for a long flag.
constexpr int kFirstLongValue = 256;
constexpr std::size_t kLineWidth = 79;

}  // namespace

int argument_rule(const OptionSyntax& syntax) {
  if (syntax.argument.empty()) return no_argument;
  return syntax.argument.starts_with('[') ? optional_argument : required_argument;
}

OptionScanner::OptionScanner(OptionRows rows, Operands operands)
    : rows_(rows), letters_(operands == Operands::EndOptions ? "+" : "") {
  for (const auto* row : rows) names_.append(row->name).push_back(' ');
  std::ranges::replace(names_, ' ', '\0');
  const char* name = names_.data();
  int value = kFirstLongValue;
  for (const auto* row : rows) {
    const int rule = argument_rule(*row);
    for_each_word(row->name, [&](std::string_view spelling) {
      flags_.push_back({name, rule, nullptr, value});
      name += spelling.size() + 1;
    });
    if (row->letter != 0) letters_.append(1, row->letter).append(rule, ':');
    ++value;
  }
  flags_.emplace_back();
  optind = 0;
}

int OptionScanner::next(std::span<char*> arguments) const {
  const int found =
      ::getopt_long(static_cast<int>(arguments.size()), arguments.data(), letters_.c_str(), flags_.data(), nullptr);
  if (found == -1) return kEnd;
  if (found == '?') {
    print_stderr(format("Try \"{} --help\" for more information", program_name()));
    return kRefused;
  }
  if (found >= kFirstLongValue) return found - kFirstLongValue;
  return static_cast<int>(std::ranges::find(rows_, found, &OptionSyntax::letter) - rows_.begin());
}

std::string describe_options(OptionRows rows) {
  std::string text;
  for (const auto* option : rows) {
    if (option->help.empty()) continue;
    const auto letter = option->letter == 0 ? "" : format("-{},", option->letter);
    text += format("  {:3} {:28} {}\n", letter, long_form(*option), option->help);
  }
  return text;
}

std::string list_options(OptionRows rows) {
  std::string text;
  std::string line;
  for (const auto* option : rows) {
    if (option->help.empty()) continue;
    const auto entry = format(" [{}]", long_form(*option));
    if (line.size() + entry.size() > kLineWidth) text += std::exchange(line, {}) + '\n';
    line += entry;
  }
  return text + line + '\n';
}

}  // namespace sluice::cli
