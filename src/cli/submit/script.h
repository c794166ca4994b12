// Finds and checks the script that sbatch is to submit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/submit/option_reader.h"

namespace sluice::cli {

struct BatchScript {
  std::string text;
  std::string path;      // Absolute. Empty for --wrap and standard input.
  std::string job_name;  // The default.
  std::vector<std::string> arguments;
};

// From --wrap, else the file that the first operand names, else standard input.
OrExit<BatchScript> load_script(const JobRequest& request, std::span<const std::string> operands);

}  // namespace sluice::cli
