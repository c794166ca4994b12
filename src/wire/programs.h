// What a daemon and the keeper of its site's programs say to each other, in frames.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/site_program.h"

namespace sluice::wire {

// `sluice-supervisor` with this argument is a keeper. Its standard input is the daemon's socket, and its standard
// output a file, which stays locked while it lives.
constexpr std::string_view kKeepPrograms = "--keep-programs";

struct RunProgram {
  std::string name;
  SiteProgram program;
};

// To the daemon, with a result. Once that has gone, to the file: each recent result, each program that still runs,
// one without a name, and then the further results.
struct ProgramNews {
  std::string name;
  std::optional<ProgramResult> result;
};

// What the controller stores of a program that must run.
struct StoredProgram {
  std::string label;
  SiteProgram program;
  std::string chain;
};

}  // namespace sluice::wire
