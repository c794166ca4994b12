// The files that -i, -o and -e name on srun's own host.
#pragma once

#include <unistd.h>

#include "base/file.h"
#include "wire/step_spec.h"

namespace sluice::cli {

class LocalFiles {
 public:
  // Before the step: those whose names do not depend on it, so that a bad name starts nothing. None is emptied yet.
  Result<> open_fixed(const wire::StepSpec& spec);
  // Once the step has started.
  Result<> open_rest(const wire::StepLayout& layout);

  int input() const { return input_ ? input_.get() : STDIN_FILENO; }
  int output() const { return output_ ? output_.get() : STDOUT_FILENO; }
  int error() const { return error_ ? error_.get() : STDERR_FILENO; }

 private:
  Result<> open(const std::string& input, const std::string& output, const std::string& error);

  UniqueFd input_;
  UniqueFd output_;
  UniqueFd error_;
};

}  // namespace sluice::cli
