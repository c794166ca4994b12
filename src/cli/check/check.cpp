#include <getopt.h>

#include <algorithm>
#include <array>
#include <string>

#include "cli/command.h"
#include "cli/versions/report_text.h"
#include "render/json_text.h"
#include "versions/definition.h"

namespace sluice::cli {
namespace {

using config::Problem;
using config::Severity;

constexpr int kUsageStatus = 2;
constexpr std::string_view kUsage = "Usage: sluice check [--json] [--as DIR] FILE";
constexpr std::string_view kHelp = R"(
Reads a slurm.conf, the files that it includes and those beside it, and reports
their problems. It needs no cluster and looks up no name. The status is 1 if
there are errors, else 0.

  --as DIR    take an Include beneath DIR to mean the file beside FILE
  --json      print one JSON object
  -h, --help  print this text
)";

std::size_t count(const config::Loaded& loaded, Severity severity) {
  return static_cast<std::size_t>(std::ranges::count(loaded.problems, severity, &Problem::severity));
}

void print_text(const config::Loaded& loaded) {
  for (const auto& problem : loaded.problems) print(describe(problem) + "\n");
  print(format("{}, {}; {}, {}, {}\n", counted(loaded.config.nodes.size(), "node"),
               counted(loaded.config.partitions.size(), "partition"), counted(count(loaded, Severity::Error), "error"),
               counted(count(loaded, Severity::Warning), "warning"), counted(count(loaded, Severity::Note), "note")));
  if (const auto refused = std::ranges::count(loaded.problems, true, &Problem::unenforced); refused > 0) {
    print(format("The daemons will not start: {} would not be enforced.\n",
                 counted(static_cast<std::size_t>(refused), "setting")));
  }
}

void print_json(const config::Loaded& loaded) {
  print(format("{{\n  \"nodes\": {},\n  \"partitions\": {},\n  \"problems\": [", loaded.config.nodes.size(),
               loaded.config.partitions.size()));
  std::string_view separator = "\n    ";
  for (const auto& problem : loaded.problems) {
    print(format(R"({}{{"file": {}, "line": {}, "severity": "{}", "message": {}}})", separator,
                 render::json_string(problem.file), problem.line, severity_name(problem.severity),
                 render::json_string(problem.message)));
    separator = ",\n    ";
  }
  print(loaded.problems.empty() ? "]\n}\n" : "\n  ]\n}\n");
}

int run_check(int argc, char** argv) {
  constexpr std::array<option, 4> kOptions{{{"as", required_argument, nullptr, 'a'},
                                            {"json", no_argument, nullptr, 'j'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {}}};
  bool json = false;
  std::string_view home;
  for (int letter = 0; (letter = ::getopt_long(argc, argv, "h", kOptions.data(), nullptr)) != -1;) {
    if (letter == 'h') {
      print(format("{}\n{}", kUsage, kHelp));
      return 0;
    }
    if (letter != 'j' && letter != 'a') {
      print_stderr(kUsage);
      return kUsageStatus;
    }
    if (letter == 'a') home = ::optarg;
    json = json || letter == 'j';
  }
  if (argc - optind != 1) {
    print_error(format("check takes one file\n{}", kUsage));
    return kUsageStatus;
  }
  auto [loaded, reading, declared, script_faults] = versions::read_files(argv[optind], home);
  for (const auto& fault : script_faults)
    loaded.problems.push_back({argv[optind], 0, Severity::Warning, printable(fault + "; sluice apply refuses that")});
  (json ? print_json : print_text)(loaded);
  return count(loaded, Severity::Error) > 0 ? 1 : 0;
}

const Command kCheck{"check", run_check, "read a configuration and report its problems"};

}  // namespace
}  // namespace sluice::cli
