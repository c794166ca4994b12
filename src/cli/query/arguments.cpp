#include "cli/query/arguments.h"

#include <algorithm>

#include "base/process.h"
#include "cli/command.h"
#include "cli/option_table.h"
#include "render/writer.h"

namespace sluice::cli {
namespace {

std::vector<const OptionSyntax*> rows_of(const QueryCommand& command) {
  std::vector<const OptionSyntax*> rows;
  rows.reserve(command.options.size());
  for (const auto& option : command.options) rows.push_back(&option);
  return rows;
}

bool means_no(std::string_view value) {
  return value == "0" || iequals(value, "f") || iequals(value, "false") || iequals(value, "no");
}

void read_environment(const QueryCommand& command, Arguments& arguments) {
  for (const auto& option : command.options) {
    for_each_word(option.variables, [&](std::string_view name) {
      const auto value = environment_value(std::string(name).c_str());
      if (!value || (option.argument.empty() ? means_no(*value) : value->empty())) return;
      arguments.given.push_back({&option, *value, false});
    });
  }
}

bool read_command_line(const QueryCommand& command, std::span<char*> words, Arguments& arguments) {
  const auto rows = rows_of(command);
  const OptionScanner scanner(rows, OptionScanner::Operands::MixWithOptions);
  for (int row = 0; (row = scanner.next(words)) != OptionScanner::kEnd;) {
    if (row == OptionScanner::kRefused) return false;
    const char* value = optarg;
    // "squeue -j 12" is as good as "squeue -j12", but --json takes no word from "scontrol --json show job".
    const bool takes_next = value == nullptr && rows[row]->letter != 0 &&
                            argument_rule(*rows[row]) == optional_argument &&
                            static_cast<std::size_t>(optind) < words.size() && words[optind][0] != '-';
    if (takes_next) value = words[optind++];
    arguments.given.push_back({rows[row], value == nullptr ? "" : value, true});
  }
  arguments.operands.assign(words.begin() + optind, words.end());
  if (arguments.has("json") || arguments.has("yaml")) arguments.command_line.assign(words.begin(), words.end());
  return true;
}

Result<int> answer(const QueryCommand& command, const Arguments& arguments) {
  if (arguments.has("version")) {
    print_slurm_version();
  } else if (arguments.has("help")) {
    print(help_of(command));
  } else if (arguments.has("usage")) {
    print(format("Usage: {}\n{}", command.synopsis, list_options(rows_of(command))));
  } else if (arguments.value("json") == "list" || arguments.value("yaml") == "list") {
    print_stderr("Possible data_parser plugins:");
    for (auto n = render::kOldestApi; n <= render::kNewestApi; ++n) print(render::api_version_name(n) + '\n');
  } else {
    for (const auto& given : arguments.given) {
      if (given.option->help.empty()) return fail(format("--{} is not supported", given.option->flag()));
    }
    return command.run(arguments);
  }
  return 0;
}

}  // namespace

const Arguments::Given* Arguments::find(std::string_view flag) const {
  const auto found = std::find_if(given.rbegin(), given.rend(), [&](auto& one) { return one.option->flag() == flag; });
  return found == given.rend() ? nullptr : &*found;
}

std::string_view Arguments::value(std::string_view flag, std::string_view if_absent) const {
  const auto* found = find(flag);
  return found == nullptr ? if_absent : found->value;
}

std::vector<std::string> Arguments::list(std::string_view flag) const { return split_copy(value(flag)); }

bool Arguments::prefers(std::string_view flag, std::string_view opposite) const {
  return has(flag) && (!has(opposite) || find(flag) > find(opposite));
}

std::string Arguments::all_values(std::string_view flag) const {
  if (!typed(flag)) return std::string(value(flag));
  std::vector<std::string> values;
  for (const auto& one : given) {
    if (one.typed && one.option->flag() == flag) values.emplace_back(one.value);
  }
  return join(values);
}

std::string help_of(const QueryCommand& command) {
  return format("Usage: {}\n\n{}{}", command.synopsis, describe_options(rows_of(command)),
                command.more_help == nullptr ? "" : "\n" + command.more_help());
}

int run_query_command(const QueryCommand& command, int argc, char** argv) {
  Arguments arguments;
  read_environment(command, arguments);
  if (!read_command_line(command, {argv, static_cast<std::size_t>(argc)}, arguments)) return 1;
  const auto status = answer(command, arguments);
  if (status) return *status;
  const auto message = describe(status.error());
  for (const auto line : split(message, "\n")) print_error(line);
  return 1;
}

}  // namespace sluice::cli
