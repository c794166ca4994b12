#include "cli/submit/option_reader.h"

#include <getopt.h>
#include <unistd.h>

#include <algorithm>

#include "base/process.h"
#include "base/time.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "cli/submit/site_plugins.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kQuestions[] = {
    {"help", 'h', "", "", "show this help"},
    {"usage", 0, "", "", "show a brief list of the options"},
    {"version", 'V', "", "", "show the release of Slurm whose commands these are"},
};
constexpr std::size_t kQuestionRow = static_cast<std::size_t>(-1);

template <class Rows>
std::vector<const OptionSyntax*> syntax_of(const Rows& rows) {
  std::vector<const OptionSyntax*> syntax;
  syntax.reserve(rows.size());
  for (const auto& row : rows) syntax.push_back(row.syntax);
  return syntax;
}

Takers reader_of(std::string_view variable) {
  if (variable.starts_with('*')) return kAllTakers;
  if (variable.starts_with("SBATCH_")) return kSbatch;
  return variable.starts_with("SALLOC_") ? kSalloc : kSrun;
}

std::string_view synopsis(Takers command) {
  if (command == kSbatch) return "Usage: sbatch [OPTIONS(0)...] [ : [OPTIONS(N)...]] script(0) [args(0)...]\n";
  if (command == kSalloc) return "Usage: salloc [OPTIONS(0)...] [ : [OPTIONS(N)]] [command(0) [args(0)...]]\n";
  return "Usage: srun [OPTIONS(0)... [executable(0) [args(0)...]]] [ : [OPTIONS(N)...]] executable(N) [args(N)...]\n";
}

bool is_separator(std::string_view word) { return word == ":"; }

}  // namespace

int error_status() {
  const auto status = parse_number<std::uint8_t>(environment_value("SLURM_EXIT_ERROR").value_or(""));
  return status > 0 ? *status : 1;
}

std::unexpected<int> report(const Refusal& refusal, std::string_view flag) {
  const auto message = refusal.message.empty() ? format("Invalid --{} specification", flag) : refusal.message;
  for (const auto line : split(message, "\n")) {
    if (refusal.status == 0) {
      print(format("{}\n", line));
    } else {
      print_notice(format("{}: {}", refusal.fatal ? "fatal" : "error", line));
    }
  }
  return std::unexpected(refusal.status == 1 ? error_status() : refusal.status);
}

OptionReader::OptionReader(Takers command, std::vector<const OptionSyntax*> own_rows) : command_(command) {
  rows_.reserve(job_options().size() + own_rows.size() + std::size(kQuestions));
  for (const auto& option : job_options()) {
    const auto replaces = [flag = option.syntax.flag()](const OptionSyntax* own) { return own->flag() == flag; };
    if ((option.syntax.takers & command) != 0 && std::ranges::none_of(own_rows, replaces)) {
      rows_.push_back({&option.syntax, &option, 0});
    }
  }
  for (std::size_t row = 0; row < own_rows.size(); ++row) {
    if ((own_rows[row]->takers & command) != 0) rows_.push_back({own_rows[row], nullptr, row});
  }
  for (const auto& option : plugin_options()) rows_.push_back({&option.syntax, &option, 0});
  for (const auto& question : kQuestions) rows_.push_back({&question, nullptr, kQuestionRow});
}

std::pair<GivenOption, const OptionSyntax*> OptionReader::find(std::string_view name) const {
  for (const auto& row : rows_) {
    if (row.own_row == kQuestionRow || std::ranges::count(split(row.syntax->name, " "), name) == 0) continue;
    return {{row.job_option, row.own_row}, row.syntax};
  }
  return {};
}

std::unexpected<int> OptionReader::answer(std::string_view flag) const {
  if (flag == "version") {
    print_slurm_version();
  } else {
    const auto syntax = syntax_of(rows_);
    print(format("{}{}", synopsis(command_), flag == "help" ? "\n" + describe_options(syntax) : list_options(syntax)));
  }
  return std::unexpected(0);
}

OrExit<std::size_t> OptionReader::read_options(std::span<char*> arguments, Origin origin,
                                               std::vector<GivenOption>& options) const {
  const auto syntax = syntax_of(rows_);
  const OptionScanner scanner(syntax, OptionScanner::Operands::EndOptions);
  const auto now = wall_clock();
  for (int found = 0; (found = scanner.next(arguments)) != OptionScanner::kEnd;) {
    if (found == OptionScanner::kRefused) return std::unexpected(255);
    const auto& row = rows_[found];
    if (row.own_row == kQuestionRow) return answer(row.syntax->flag());
    const bool present = optarg != nullptr;
    options.push_back({row.job_option, row.own_row, {row.syntax->flag(), present ? optarg : "", present, origin, now}});
  }
  return optind;
}

OrExit<std::vector<ComponentWords>> OptionReader::read_command_line(int argc, char** argv) const {
  std::vector<ComponentWords> components;
  std::vector<char*> arguments(argv, argv + argc);
  for (std::span<char*> rest = arguments; !rest.empty();) {
    auto& component = components.emplace_back();
    rest[0] = argv[0];
    const auto options_end = read_options(rest, Origin::CommandLine, component.options);
    if (!options_end) return std::unexpected(options_end.error());
    rest = rest.subspan(*options_end);
    const bool may_split = command_ == kSrun || (!rest.empty() && is_separator(rest[0]));
    const auto operands_end = may_split ? std::ranges::find_if(rest, is_separator) : rest.end();
    component.operands.assign(rest.begin(), operands_end);
    rest = {operands_end, rest.end()};
  }
  return components;
}

OrExit<ComponentWords> OptionReader::read_directives(std::vector<std::string> words) const {
  words.emplace(words.begin(), program_name());
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (auto& word : words) arguments.push_back(word.data());
  ComponentWords component;
  const auto options_end = read_options(arguments, Origin::Directive, component.options);
  if (!options_end) return std::unexpected(options_end.error());
  const auto operands = std::span(words).subspan(*options_end);
  component.operands.assign(operands.begin(), operands.end());
  return component;
}

std::vector<GivenOption> OptionReader::read_environment(std::string_view suffix) const {
  // One pass over the environment leaves few or none to compare with each row.
  std::vector<Halves> candidates;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (**entry != 'S') continue;
    auto variable = split_once(*entry, '=');
    if (!variable.after || !variable.before.ends_with(suffix)) continue;
    variable.before.remove_suffix(suffix.size());
    candidates.push_back(variable);
  }
  std::vector<GivenOption> options;
  const auto now = wall_clock();
  for (const auto& row : rows_) {
    for_each_word(row.syntax->variables, [&](std::string_view name) {
      if ((reader_of(name) & command_) == 0) return;
      const auto found = std::ranges::find(candidates, name.substr(name[0] == '*' ? 1 : 0), &Halves::before);
      if (found == candidates.end()) return;
      const std::string text(*found->after);
      if (text.empty() && argument_rule(*row.syntax) == required_argument) return;
      options.push_back(
          {row.job_option, row.own_row, {row.syntax->flag(), text, !text.empty(), Origin::Environment, now}});
    });
  }
  return options;
}

}  // namespace sluice::cli
