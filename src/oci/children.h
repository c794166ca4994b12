// Runs other programs, as the caller.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "model/job_environment.h"

namespace sluice::oci {

using Words = std::vector<std::string>;

Variables own_variables();
inline Words by_shell(std::string command) { return {"/bin/sh", "-c", std::move(command)}; }

// It gets no blocked signal. Where it cannot run, the process says so and exits with 127.
[[noreturn]] void become(Words command, Variables variables);
// The status that a shell would give.
int wait_for(pid_t child);
int run(Words command, Variables variables);

struct Captured {
  int status = 0;
  std::string output;
};
// It has no input, and its errors are either dropped or part of the output.
Captured capture(Words command, Variables variables, bool with_errors = false);

void block_signals();
// Like rm -r.
void remove_folder(const std::string& path);

}  // namespace sluice::oci
