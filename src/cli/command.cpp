#include "cli/command.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/version.h"

namespace sluice::cli {
namespace {

constexpr std::size_t kOutputBufferBytes = 64 << 10;

const Command* first_command = nullptr;
std::string_view current_name = "sluice";
std::string output;
bool output_failed = false;

const Command* find_command(std::string_view name) {
  const Command* command = first_command;
  while (command != nullptr && command->name != name) command = command->next;
  return command;
}

std::string usage() {
  std::vector<std::string> verbs;
  std::vector<std::string> slurm_names;
  for (const Command* command = first_command; command != nullptr; command = command->next) {
    if (command->summary.empty()) {
      slurm_names.emplace_back(command->name);
    } else if (command->summary != Command::kInternal) {
      verbs.push_back(format("  {:10} {}", command->name, command->summary));
    }
  }
  std::ranges::sort(verbs);
  std::ranges::sort(slurm_names);
  return format("Usage: sluice VERB [OPTION...]\n\n{}\n\nSlurm's commands go by their own names: {}.",
                join(verbs, "\n"), join(slurm_names, ", "));
}

int run(const Command& command, int argc, char** argv) {
  if (command.summary.empty()) current_name = command.name;
  // getopt_long starts its messages with argv[0], and Slurm's have no folder there.
  std::string name(command.name);
  argv[0] = name.data();
  return command.main(argc, argv);
}

int dispatch(int argc, char** argv) {
  if (const auto* command = find_command(file_name_of(argv[0])); command != nullptr && command->summary.empty()) {
    return run(*command, argc, argv);
  }
  const std::string_view verb = argc > 1 ? argv[1] : "--help";
  if (const auto* command = find_command(verb)) return run(*command, argc - 1, argv + 1);
  if (verb == "--version" || verb == "-V") {
    print(format("sluice {}\n", kVersion));
  } else if (verb == "--help" || verb == "-h" || verb == "help") {
    print(usage() + "\n");
  } else {
    print_error(format("unknown verb '{}'\n{}", printable(verb), usage()));
    return 2;
  }
  return 0;
}

}  // namespace

Command::Command(std::string_view name, Main main, std::string_view summary) noexcept
    : name(name), main(main), summary(summary), next(std::exchange(first_command, this)) {}

int run_program(int argc, char** argv) {
  const int status = dispatch(argc, argv);
  flush_output();
  return status == 0 && output_failed ? 1 : status;
}

std::string_view program_name() { return current_name; }

void print(std::string_view text) {
  output += text;
  if (output.size() >= kOutputBufferBytes) flush_output();
}

void flush_output() {
  const auto written = output_failed ? Result<>() : write_all(STDOUT_FILENO, output);
  output.clear();
  if (!written) {
    output_failed = true;
    print_error(format("standard output: {}", describe(written.error())));
  }
}

bool output_has_failed() { return output_failed; }

void print_stderr(std::string_view line) {
  flush_output();
  std::ignore = write_all(STDERR_FILENO, format("{}\n", line));
}

void print_notice(std::string_view line) { print_stderr(format("{}: {}", current_name, line)); }
void print_error(std::string_view line) { print_notice(format("error: {}", line)); }
void print_slurm_version() { print(format("slurm {}\n", kSlurmLevel)); }

}  // namespace sluice::cli
