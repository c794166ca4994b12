#pragma once

#include <sys/types.h>

#include "base/file.h"

namespace sluice {

// A process, held so that a signal cannot reach another that has been given its id since.
class HeldProcess {
 public:
  explicit HeldProcess(pid_t pid);
  pid_t pid() const { return pid_; }
  void signal(int number) const;

 private:
  pid_t pid_;
  UniqueFd handle_;
  bool gone_;
};

}  // namespace sluice
