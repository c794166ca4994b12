// The commands of the sluice program. Each registers itself in its own file:
//   const Command kSqueue{"squeue", run_squeue};
//   const Command kCheck{"check", run_check, "read a configuration and report its problems"};
#pragma once

#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace sluice::cli {

struct Command {
  using Main = int (*)(int argc, char** argv);
  // The summary of a verb that only Sluice itself runs, and that --help leaves out.
  static constexpr std::string_view kInternal = "-";
  // One with a summary is a verb, called as `sluice NAME`. One without is Slurm's, called by its own name.
  Command(std::string_view name, Main main, std::string_view summary = {}) noexcept;

  std::string_view name;
  Main main;
  std::string_view summary;
  const Command* next;
};

int run_program(int argc, char** argv);

// "sbatch", or "sluice" for a verb.
std::string_view program_name();

// Standard output, buffered until the command returns, flush_output() or the next line on standard error.
void print(std::string_view text);
void flush_output();
bool output_has_failed();
// A line on standard error: as given, after "sbatch: ", and after "sbatch: error: ".
void print_stderr(std::string_view line);
void print_notice(std::string_view line);
void print_error(std::string_view line);
// For -V.
void print_slurm_version();

}  // namespace sluice::cli
