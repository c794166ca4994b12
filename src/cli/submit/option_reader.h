// Finds the options of sbatch, salloc and srun in their arguments and environment, and applies them.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job_options.h"

namespace sluice::cli {

// Instead of a value, the status with which the command must exit. Whatever there was to say has been printed.
template <class T = void>
using OrExit = std::expected<T, int>;

// The status of a command that failed for Slurm's reasons rather than the job's: SLURM_EXIT_ERROR, or 1.
int error_status();
// Prints "sbatch: error: ...", and returns the refusal's status.
std::unexpected<int> report(const Refusal& refusal, std::string_view flag = {});

struct GivenOption {
  const JobOption* job_option = nullptr;  // Null for one of the command's own,
  std::size_t own_row = 0;                // which has this position among them.
  OptionValue value;
};

// One component's share of a command line.
struct ComponentWords {
  std::vector<GivenOption> options;
  std::vector<std::string> operands;
};

class OptionReader {
 public:
  // A command's own row replaces the job option of the same long flag.
  explicit OptionReader(Takers command, std::vector<const OptionSyntax*> own_rows = {});

  // Splits at ":". For sbatch and salloc, the first operand ends the options and all that follows is operands; for
  // srun, each component has its own. Answers --help, --usage and -V.
  OrExit<std::vector<ComponentWords>> read_command_line(int argc, char** argv) const;
  // The words of a script's directives. The first that is no option ends them, and it and the rest are operands.
  OrExit<ComponentWords> read_directives(std::vector<std::string> words) const;
  // From the variables that the rows name. With a suffix such as "_HET_GROUP_1", from NAME_HET_GROUP_1 instead.
  std::vector<GivenOption> read_environment(std::string_view suffix = {}) const;
  // The option with this long flag, without a value, and its syntax; that is null if the command has none.
  std::pair<GivenOption, const OptionSyntax*> find(std::string_view name) const;

 private:
  struct Row {
    const OptionSyntax* syntax;
    const JobOption* job_option;
    std::size_t own_row;
  };

  // Stops at the first operand, and returns its position in `arguments`, whose first is the program's name.
  OrExit<std::size_t> read_options(std::span<char*> arguments, Origin origin, std::vector<GivenOption>& options) const;
  std::unexpected<int> answer(std::string_view flag) const;

  Takers command_;
  std::vector<Row> rows_;
};

// Lets the site's filters change one component's options, and shows them to its plugins. In site_plugins.cpp.
OrExit<> settle_options(const OptionReader& reader, std::vector<GivenOption>& options, std::uint32_t offset,
                        std::span<const std::string> operands);

// A row of a command's own, which sets something in an Own.
template <class Own>
struct OwnOption {
  OptionSyntax syntax;
  Verdict (*set)(Own&, const OptionValue&);
};

template <class Own>
struct Component {
  JobRequest request;  // Its origin() knows the command's own options too.
  Own own;
  std::vector<std::string> operands;
};

template <class Own>
OrExit<> apply_options(std::span<const GivenOption> options, std::span<const OwnOption<Own>> rows,
                       Component<Own>& component) {
  for (const auto& [job_option, own_row, value] : options) {
    if (job_option == nullptr) component.request.given.push_back(value);
    const auto verdict = job_option == nullptr ? rows[own_row].set(component.own, value)
                                               : apply_job_option(component.request, *job_option, value);
    if (!verdict) return report(verdict.error(), value.flag);
  }
  return {};
}

// Applies the environment and then the command line to each component.
template <class Own>
OrExit<std::vector<Component<Own>>> parse_job_command(Takers command, std::span<const OwnOption<Own>> rows, int argc,
                                                      char** argv) {
  std::vector<const OptionSyntax*> syntax;
  for (const auto& row : rows) syntax.push_back(&row.syntax);
  const OptionReader reader(command, std::move(syntax));
  auto words = reader.read_command_line(argc, argv);
  if (!words) return std::unexpected(words.error());
  const auto variables = reader.read_environment();
  std::vector<Component<Own>> components;
  for (auto& [options, operands] : *words) {
    auto& component = components.emplace_back();
    component.operands = std::move(operands);
    options.insert(options.begin(), variables.begin(), variables.end());
    auto applied = settle_options(reader, options, components.size() - 1, component.operands);
    if (applied) applied = apply_options<Own>(options, rows, component);
    if (!applied) return std::unexpected(applied.error());
  }
  return components;
}

}  // namespace sluice::cli
