// The command line and environment of squeue, sinfo, scontrol, scancel and sacct.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/job_options.h"

namespace sluice::cli {

constexpr OptionSyntax kHelpOption{"help", 0, "", "", "show this help"};
constexpr OptionSyntax kUsageOption{"usage", 0, "", "", "show a brief list of the options"};
constexpr OptionSyntax kVersionOption{"version", 'V', "", "", "show the release of Slurm whose commands these are"};
constexpr OptionSyntax kClustersOption{"clusters cluster", 'M', "NAMES", "SLURM_CLUSTERS",
                                       "ask these clusters, or all"};
constexpr std::string_view kFederationHelp = "cover the whole federation";
constexpr std::string_view kLocalHelp = "only this cluster, whatever --federation or fed_display say";
constexpr std::string_view kSiblingHelp = "as --federation, with each cluster's copy of a job";
constexpr OptionSyntax kJsonOption{"json", 0, "[PARSER]", "", "print JSON, in the newest form or that one; or `list`"};
constexpr OptionSyntax kYamlOption{"yaml", 0, "[PARSER]", "", "print YAML, likewise"};

class Arguments {
 public:
  struct Given {
    const OptionSyntax* option;
    std::string_view value;
    bool typed;  // Else from the environment.
  };

  // Options are named by their first long flag. Of several values the last holds, and a typed one beats a variable.
  const Given* find(std::string_view flag) const;
  bool has(std::string_view flag) const { return find(flag) != nullptr; }
  bool typed(std::string_view flag) const { return has(flag) && find(flag)->typed; }
  std::string_view value(std::string_view flag, std::string_view if_absent = {}) const;
  std::vector<std::string> list(std::string_view flag) const;
  // Of two options that undo each other, whether the first was given last.
  bool prefers(std::string_view flag, std::string_view opposite) const;
  // The values of an option that adds up when it is repeated, joined by commas.
  std::string all_values(std::string_view flag) const;

  std::vector<Given> given;
  std::vector<std::string> operands;
  std::vector<std::string> command_line;  // Only with --json and --yaml, which repeat it.
};

struct QueryCommand {
  std::string_view synopsis;
  std::span<const OptionSyntax> options;  // A row without help is an option of Slurm's that is refused by name.
  std::string (*more_help)();
  // Returns the exit status. A failure is printed as "NAME: error: ...", with status 1.
  Result<int> (*run)(const Arguments&);
};

// Answers --help, --usage and --version, refuses what is wrong or unsupported, and runs the command.
int run_query_command(const QueryCommand& command, int argc, char** argv);
std::string help_of(const QueryCommand& command);

}  // namespace sluice::cli
