#include "cli/scontrol/shell.h"

#include <algorithm>

#include "cli/command.h"

namespace sluice::cli::scontrol {

int Shell::complain(std::string_view line) const {
  if (!quiet) print_stderr(printable(line));
  return 1;
}

int Shell::complain(std::string_view lead, const Error& error) const {
  const auto message = format("{}: {}", lead, describe(error));
  for (const auto line : split(message, "\n")) complain(line);
  return 1;
}

int Shell::not_found(std::string_view kind, std::string_view name) const {
  if (!quiet) print(format("{} {} not found\n", kind, printable(name)));
  return 1;
}

const Action* find_action(std::span<const Action> actions, std::string_view word) {
  const auto found = std::ranges::find_if(actions, [&](const Action& action) { return action.keyword.matches(word); });
  return found == actions.end() ? nullptr : &*found;
}

int perform(Shell& shell, const Action& action, std::string_view typed, Words words) {
  if (action.run == nullptr) return shell.complain(format("scontrol: error: {} is not supported", action.keyword.name));
  if (words.size() < action.fewest) return shell.complain(format("too few arguments for keyword:{}", typed));
  if (words.size() > action.most) return shell.complain(format("too many arguments for keyword:{}", typed));
  return shell.data ? perform_as_data(shell, action, words) : action.run(shell, words);
}

std::string describe_actions(std::span<const Action> actions, std::string_view prefix) {
  std::string text;
  for (const auto& action : actions) {
    if (action.help.empty()) continue;
    text += format("  {:38} {}\n", format("{}{} {}", prefix, action.keyword.name, action.arguments), action.help);
  }
  return text;
}

int report_outcomes(const Shell& shell, const Result<wire::Outcomes>& outcomes, std::string_view jobs) {
  const auto report = [&](const Error& error, std::string_view job) {
    if (error.code == ErrorCode::Other || error.detail.empty()) {
      return shell.complain(format("{} for job {}", describe(error), job));
    }
    shell.complain(format("{} for job {}", code_text(error.code), job));
    return shell.complain(format("scontrol: error: {}", error.detail));
  };
  if (!outcomes) return report(outcomes.error(), jobs);
  for (const auto& line : outcomes->messages) print_notice(line);
  int status = 0;
  for (const auto& [job, error] : outcomes->jobs) {
    if (error) status = report(*error, job);
  }
  return status;
}

}  // namespace sluice::cli::scontrol
